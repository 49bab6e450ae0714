import json
import zipfile

DEV_SERVER = """
require("http").createServer((_, reply) => reply.end("from inside")).listen(0, "127.0.0.1", function () {
  require("fs").writeFileSync("port", String(this.address().port));
});
"""


def publish(machine):
    wheel = "greeting-1.0-py3-none-any.whl"
    page = machine.write("site/simple/greeting/index.html", f'<a href="{wheel}">{wheel}</a>')
    with zipfile.ZipFile(page.parent / wheel, "w") as archive:
        archive.writestr("greeting.py", "print('hello')")
        archive.writestr(
            "greeting-1.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: greeting\nVersion: 1.0"
        )
        archive.writestr("greeting-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true")
        archive.writestr("greeting-1.0.dist-info/RECORD", "")


async def test_pip_installs_into_a_new_virtual_environment_through_the_proxy(machine, site):
    publish(machine)
    await machine.open(hosts=(f"localhost:{site}",))
    await machine.output("python3 -m venv .venv")
    index = f"http://localhost:{site}/simple"
    await machine.output(f"PIP_CONFIG_FILE=/dev/null .venv/bin/pip install --index-url {index} greeting")
    assert await machine.output(".venv/bin/python -m greeting") == "hello"
    assert set(machine.asked) == {("localhost", site)}


async def test_npm_test_runs_a_projects_tests(machine):
    machine.write("project/package.json", json.dumps({"scripts": {"test": "node --test"}}))
    machine.write("project/sum.test.js", "require('node:test')('sums add up', () => {})")
    assert "sums add up" in await machine.output("npm test")


async def test_a_dev_server_in_the_background_is_reached_by_the_next_command(machine):
    machine.write("project/server.js", DEV_SERVER)
    await machine.open(network="none")
    await machine.output("node server.js & until [ -s port ]; do sleep 0.01; done")
    assert await machine.output("curl -sSf localhost:$(cat port)") == "from inside"
    assert machine.asked == []


async def test_commands_can_serve_each_other_over_unix_sockets_unless_that_is_reported(machine):
    code = "from socket import *; s = socket(AF_UNIX); s.bind('s'); s.listen(); socket(AF_UNIX).connect('s')"
    assert await machine.fails(f'python3 -c "{code}"') == ("cannot use Unix sockets" in machine.diagnostics)
