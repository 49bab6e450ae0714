"""The rules that "always allow" stores, each for one person in one workspace."""

from collections.abc import Iterable

from sqlalchemy import Connection, bindparam, delete, insert, select

from workyard.conversations.tables import rules
from workyard.errors import NotFound
from workyard.projects.tables import workspaces
from workyard.store.schema import new_id
from workyard.values import Rule

_OF_PERSON_HERE = select(rules.c.kind, rules.c.pattern).where(
    rules.c.person == bindparam("person"), rules.c.workspace == bindparam("workspace")
)


class StoredRule(Rule):
    id: str
    root: str


def rules_of(db: Connection, person: str, workspace: str) -> tuple[Rule, ...]:
    found = db.execute(_OF_PERSON_HERE, {"person": person, "workspace": workspace})
    return tuple(Rule(kind=row.kind, pattern=row.pattern) for row in found)


def store_rules(db: Connection, person: str, workspace: str, new: Iterable[Rule]) -> None:
    for rule in set(new) - set(rules_of(db, person, workspace)):
        db.execute(
            insert(rules).values(id=new_id("r"), person=person, workspace=workspace, **rule.model_dump())
        )


def list_rules(db: Connection, person: str) -> list[StoredRule]:
    query = select(rules, workspaces.c.root).join(workspaces).where(rules.c.person == person)
    found = db.execute(query.order_by(workspaces.c.root, rules.c.kind, rules.c.pattern))
    return [StoredRule.model_validate(row, from_attributes=True) for row in found]


def remove_rule(db: Connection, person: str, rule: str) -> None:
    if not db.execute(delete(rules).filter_by(id=rule, person=person)).rowcount:
        raise NotFound(f"There is no rule {rule}. See `workyard rules list`.")
