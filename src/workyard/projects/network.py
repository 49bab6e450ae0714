"""The project's network list: hosts that all its conversations reach under `listed`, without asking."""

from pydantic import Field, field_validator
from sqlalchemy import Connection, bindparam, delete, insert, select

from workyard.errors import InvalidInput
from workyard.operations import Body, Caller, Services, operation
from workyard.policy.hosts import names_a_private_host, parse_entry
from workyard.projects.audit import record
from workyard.projects.roles import member_of
from workyard.projects.tables import listed_hosts

MAX_LISTED_HOSTS = 200

_OF_PROJECT = (
    select(listed_hosts.c.entry).where(listed_hosts.c.project == bindparam("project")).order_by("entry")
)


class NetworkList(Body):
    hosts: list[str] = Field(max_length=MAX_LISTED_HOSTS)
    """Each is `name`, `name:port` or `*.suffix`. None of them opens a private address."""

    @field_validator("hosts")
    @classmethod
    def _normalise(cls, hosts: list[str]) -> list[str]:
        return sorted(set(map(parse_entry, hosts)))


def hosts_of(db: Connection, project: str) -> tuple[str, ...]:
    return tuple(db.scalars(_OF_PROJECT, {"project": project}))


@operation("GET", "/projects/{project}/network-list")
async def get_network_list(services: Services, caller: Caller, project: str) -> NetworkList:
    def read(db: Connection) -> NetworkList:
        member_of(db, caller, project)
        return NetworkList(hosts=list(hosts_of(db, project)))

    return await services.database.read(read)


@operation("PUT", "/projects/{project}/network-list")
async def set_network_list(
    services: Services, caller: Caller, project: str, body: NetworkList
) -> NetworkList:
    """It holds from each conversation's next call or connection."""

    def replace(db: Connection) -> None:
        member_of(db, caller, project, "project_grants")
        if private := next(filter(names_a_private_host, body.hosts), None):
            raise InvalidInput(
                f"{private} is this machine or a private network, which a project's list does not open.",
                tip="The operator can allow it for one conversation or run, with --allow-host.",
            )
        db.execute(delete(listed_hosts).filter_by(project=project))
        if body.hosts:
            db.execute(insert(listed_hosts), [{"project": project, "entry": entry} for entry in body.hosts])
        record(db, caller, project, "network_list.changed", ", ".join(body.hosts) or "to nothing")

    await services.database.write(replace)
    services.hub.changed("projects", project)
    return body
