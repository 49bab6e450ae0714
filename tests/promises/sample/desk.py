"""The owner at a real server, in the words that the rest of the sample is written in."""

from tests.support.yard import eventually, of_type


class Desk:
    def __init__(self, server):
        self.server, self.yard, self.model, self.owner = server, server.yard, server.yard.model, server.owner
        self.ok = self.owner.ok
        self.project, self.agent = f"/projects/{self.owner.project}", f"/agents/{server.assistant}"

    def send_bytes(self, method, path, content, /, **query):
        response = self.owner.request(method, path, params=query, content=content)
        assert response.is_success, response.text
        return response.json() if response.content else None

    def start(self, text, *script, **fields):
        self.model.then(*script)
        return self.ok("POST", f"{self.agent}/conversations", {"text": text, **fields})["id"]

    def chat(self, text, *script, **fields):
        """Its id, once it rests."""
        return self.owner.at_rest(self.start(text, *script, **fields))["id"]

    def tell(self, conversation, text, *script):
        self.model.then(*script)
        self.ok("POST", f"/conversations/{conversation}/messages", {"text": text})
        self.owner.at_rest(conversation)

    def answer(self, conversation, answer, text=None):
        [decision] = [each for each in self.ok("GET", "/decisions") if each["conversation"] == conversation]
        self.ok("POST", f"/decisions/{decision['id']}/answer", {"answer": answer, "text": text})
        self.owner.at_rest(conversation)

    def logged(self, conversation, kind, times=1):
        """The last event of that type, once there are that many."""

        def found():
            response = self.owner.get(f"/conversations/{conversation}/events", params={"after": 0})
            return of_type(response.json().get("events", ()), kind)[times - 1 :]

        return eventually(found)[-1]

    def assign(self, task, *script, **fields):
        self.model.then(*script)
        return self.ok("POST", f"{self.project}/runs", {"task": task, **fields})["id"]

    def finish(self, task, *script, **fields):
        run = self.assign(task, *script, **fields)
        assert self.logged(run, "turn_ended")["outcome"] == "done"
        return self.owner.at_rest(run)["id"]
