"""Which columns are the text, label, split, id and unit.

For each role, headings propose columns and the cells must bear them out. Without such a heading, every
column whose cells fit is proposed. More than one is a question.
"""

from collections.abc import Callable, Collection

from msgspec import Struct, field
from msgspec.structs import asdict

from reportgen.problems import Problem, shorten
from reportgen.reading import names
from reportgen.reading.tables.profile import Profile, Shape
from reportgen.reading.tables.table import Table, find_column
from reportgen.settings import Settings, toml_value

_WRITTEN = (Shape.PROSE, Shape.WORDS)


class Roles(Struct):
    text: list[int] = field(default_factory=list)
    label: int | None = None
    split: int | None = None
    id: int | None = None
    unit: int | None = None

    def by_role(self) -> dict[str, list[int]]:
        listed = {role: value if isinstance(value, list) else [value] for role, value in asdict(self).items()}
        return {role: columns for role, columns in listed.items() if columns and columns[0] is not None}

    def taken(self) -> set[int]:
        return {column for columns in self.by_role().values() for column in columns}


def needs_label(settings: Settings) -> bool:
    """Whether there is nothing to do without one. Otherwise a label is taken only where it is named."""
    return settings.label is None and not (settings.time or settings.comparisons)


class Chooser:
    def __init__(self, table: Table, settings: Settings, taken: Collection[int] = ()) -> None:
        self.table, self.settings, self.roles, self._taken = table, settings, Roles(), set(taken)
        self.profiles = list(map(Profile, table.columns, table.keys))

    def free(self, fits: Callable[[Profile], object] = lambda profile: profile.values) -> list[int]:
        taken = self._taken | self.roles.taken()
        return [column for column, each in enumerate(self.profiles) if column not in taken and fits(each)]

    def named(self, tiers: tuple[set[str], ...], among: list[int] | None = None) -> list[int]:
        """Those whose heading is in the first tier that has any."""
        columns = self.free() if among is None else among
        return next(
            filter(None, ([c for c in columns if self.profiles[c].key in tier] for tier in tiers)), []
        )

    def lines(self, setting: str, columns: list[int]) -> str:
        """The lines of reportgen.toml that would choose each column."""
        return "".join(
            f"\n  {setting} = {toml_value(self.table.name(each))}   # such as "
            f"{toml_value(shorten(self.profiles[each].values[0], 30))}"
            for each in columns[:20]
        )

    def ask(self, doubt: str, lines: str) -> Problem:
        return Problem(f"{self.table.file}: {doubt}. Put one of these lines in reportgen.toml:{lines}")

    def only(self, role: str, columns: list[int]) -> int | None:
        if len(columns) > 1:
            raise self.ask(f"{len(columns)} columns could be the {role}", self.lines(role, columns))
        return columns[0] if columns else None

    def _set_aside(self) -> list[int]:
        """Columns that settings use in other ways, and which are therefore not the text or the label."""
        wanted = [self.settings.time, *self.settings.strata]
        return [column for each in wanted if each and (column := self.table.find(each)) is not None]

    def _split(self) -> int | None:
        named = [c for c in self.named(names.SPLIT) if self.profiles[c].distinct & names.SPLIT_NAMES.keys()]
        fitting = self.free(lambda each: each.values and each.distinct <= names.SPLIT_NAMES.keys())
        return self.only("split", named or [c for c in fitting if c not in self.named(names.LABEL)])

    def _id(self) -> int | None:
        named = self.named(names.ID) or self.free(
            lambda each: each.key.endswith("_id") and each.key not in names.UNIT[1] and not each.repeats
        )
        return named[0] if len(named) == 1 else None

    def _text(self) -> int | None:
        profiles, other = self.profiles, self.named(names.UNIT) + self._set_aside()
        written = [c for c in self.free(lambda each: each.shape in _WRITTEN) if c not in other]
        prose = [c for c in written if profiles[c].shape is Shape.PROSE]
        varied = [c for c in prose if not profiles[c].repeats]
        empty = self.free(lambda each: not each.values)
        if hollow := self.named(names.TEXT[:1] if varied else names.TEXT, empty):
            others = f" Or choose another in reportgen.toml:{self.lines('text', varied)}" if varied else ""
            heading = toml_value(self.table.name(hollow[0]))
            raise Problem(
                f"{self.table.file}: the column {heading} is empty. Fill it with the texts.{others}"
            )
        # A "document" column may hold file names, and a "comment" column next to nothing.
        people = self.free(lambda each: each.shape is Shape.PEOPLE)
        if named := self.named(names.TEXT, (prose if varied else written) + people):
            return self.only("text", named)
        if not varied:
            # Repetitive text still differs from the label and from predictions of it, by being longer.
            shortest = min((each.length for each in profiles if each.values), default=0)
            varied = prose or [c for c in written if not profiles[c].repeats]
            varied = [c for c in varied if profiles[c].length > 1.5 * shortest]
        longest = max((profiles[c].length for c in varied), default=0)
        return self.only("text", [c for c in varied if profiles[c].length > longest / 3])

    def named_label(self) -> int | None:
        free = self.free(lambda each: each.values and (each.repeats or each.key in names.LABEL[1]))
        sure, likely = self.named(names.LABEL[:-1]), self.named(names.LABEL[-1:], free)
        if likely and not sure and not needs_label(self.settings):
            return likely[0] if len(likely + self.named((names.LABEL_RIVALS,))) == 1 else None
        return self.only("label", sure or (likely and likely + self.named((names.LABEL_RIVALS,))))

    def likely_labels(self) -> tuple[list[int], list[int]]:
        """The columns whose values repeat as labels do: those that name no people, and those that do."""
        never = (Shape.COUNTER, Shape.DATE)
        fitting = self.free(lambda each: each.filled > 0.5 and each.repeats and each.shape not in never)
        fitting = [column for column in fitting if column not in self._set_aside()]
        varying = [column for column in fitting if len(self.profiles[column].distinct) > 1] or fitting
        people = self.named(names.UNIT) + self.free(lambda each: each.shape is Shape.PEOPLE)
        return [c for c in varying if c not in people], [c for c in varying if c in people]

    def dated_lines(self) -> str:
        """What could be done with dates and counters, where nothing else groups the rows."""
        dates = self.free(lambda each: each.shape is Shape.DATE)
        return self.lines("time", dates) + self.lines(
            "label", self.free(lambda each: each.shape in (Shape.DATE, Shape.COUNTER) and each.repeats)
        )

    def unit(self, but: Collection[int] = ()) -> int | None:
        people = [] if self.table.header else self.free(lambda each: each.shape is Shape.PEOPLE)
        return self.only("unit", self.named(names.UNIT, [c for c in self.free() if c not in but]) or people)

    def choose_all_but_groups(self, label: int | None) -> Roles:
        """Settings first, then the split, a label known by its heading, the id and the text."""
        settings, roles, table = self.settings, self.roles, self.table
        texts = settings.text if isinstance(settings.text, list) else [settings.text]
        roles.text, roles.label = [find_column(table, "text", each) for each in texts if each], label
        if settings.split:
            roles.split = find_column(table, "split", settings.split)
        if settings.id:
            roles.id = find_column(table, "id", settings.id)
        is_file = settings.unit == names.FILE and table.find(names.FILE) is None
        if settings.unit and settings.unit != "document" and not is_file:
            roles.unit = find_column(table, "unit", settings.unit)
        if settings.label and settings.label != names.FILE and label is None:
            roles.label = find_column(table, "label", settings.label)
        if roles.label in roles.text:
            raise Problem(
                f"{table.file}: reportgen.toml names one column as both text and label. Change one."
            )
        if settings.split is None:
            roles.split = self._split()
        if settings.label is None and label is None:
            roles.label = self.named_label()
        if settings.id is None:
            roles.id = self._id()
        if not roles.text and (text := self._text()) is not None:
            roles.text = [text]
        return roles
