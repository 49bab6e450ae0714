import { takeGauge } from "@/agents/gauges";
import { createStore } from "@/ui/store";
import { refresh, reread } from "./cache";
import { Stream } from "./stream";

const down = createStore(false);

const connections = createStore(0);

export const useReconnecting = down.useValue;

/** Counts the times that the stream has been ready. */
export const useConnection = connections.useValue;

/** This tab's one stream. */
export const stream = new Stream({
  onReady() {
    down.set(false);
    connections.set(connections.get() + 1);
    refresh();
  },
  // What an agent can do is made of packages.
  onChanged: (topic) => Promise.all([refresh(topic), topic === "packages" && refresh("agents")]),
  onArtifact: (workspace, path) => reread({ queryKey: ["fixed", "artifact", workspace, path] }),
  onGauge: takeGauge,
  onDown() {
    down.set(true);
    // An EventSource does not say why it failed. If the session has ended, this finds out.
    refresh("projects");
  },
});

export const follow = stream.follow.bind(stream);
