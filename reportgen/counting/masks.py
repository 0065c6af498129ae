"""Which terms are private, or mostly parts of something private."""

from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.counting.phrases import spell_phrases
from reportgen.counting.pieces import Secrets
from reportgen.counting.stream import BATCH_TOKENS, Written
from reportgen.counting.tokenizers import Tokenizer
from reportgen.privacy import QUERY, YEAR, private_spans
from reportgen.problems import printable
from reportgen.support.arrays import Array, batches

# Fewer digits than this, in several tokens, are more often a date or a citation.
SPREAD_PHONE_DIGITS = (9, 15)
MOST_ACCOUNT_DIGITS = 32
# Cards and IBANs are written in fours. Shorter numbers in a long row are a table.
LEAST_ACCOUNT_GROUP = 3.3
# A short number among one- and two-digit ones that keep changing is a code beside page numbers or times,
# or at most an exchange that many lines share. A person's number is the same each time.
MOST_CODE_DIGITS, LEAST_CODE_RUNS = 5, 4
_MAY_BE_PRIVATE = r"[@＠]|at[\])]|(\pN.{0,4}){7}|[?#;&].*=|/.*[?#]|^(0x|bc1)"
_TELLING = r"[@＠\])\pN?#;&]"
"""Whatever may be private has one of these."""
Part = tuple[int, int, str]
"""A written form, how many of its uses are inside something private, and the kind of that."""


def _cut_parts(secrets: Secrets, tokenizer: Tokenizer, forms: list[str]) -> Iterator[Part]:
    """The words that NLTK cuts out of addresses and links: "name" from "@name"."""
    index = {form: number for number, form in enumerate(forms)} if secrets else {}
    for (kind, secret), count in secrets.items():
        for token in tokenizer.prepared(pa.array([secret]))[0].as_py().split():
            if token in index and any(map(str.isalnum, token)):
                yield index[token], count, kind


def _is_local_number(digits: Array, runs: Array, parts: Array) -> Array:
    """For each number, whether its run is three digits and then four: "555-0143"."""
    opens = np.flatnonzero((parts[:-1] == 2) & (np.diff(runs) == 0) & (digits[:-1] == 3) & (digits[1:] == 4))
    return np.isin(runs, runs[opens])


def _number_parts(written: Written, forms: pa.Array, starts: Array) -> Iterator[Part]:
    """Runs of numbers with as many digits as a phone or account number: "202", "555" and "0143"."""
    is_part = pc.and_not(
        pc.match_substring_regex(forms, r"^[+(]*[0-9][0-9()-]*[.,]?$"),
        pc.match_substring_regex(forms, f"^{YEAR}$"),
    ).to_numpy(zero_copy_only=False)
    is_round = pc.ends_with(forms, "00").to_numpy(zero_copy_only=False)
    digits = pc.count_substring_regex(forms, "[0-9]").to_numpy()
    uses = {"phone": np.zeros(len(forms), int), "account": np.zeros(len(forms), int)}
    among_pairs: dict[int, Counter[bytes]] = defaultdict(Counter)
    for first, last in batches(starts, BATCH_TOKENS) if is_part.any() else ():
        tokens = written.stream.read(starts[first], starts[last])
        places = np.flatnonzero(is_part.take(tokens))
        documents = np.searchsorted(starts[first:last] - starts[first], places, side="right")
        runs, numbers = np.cumsum(np.diff(places + documents, prepend=-2) > 1), tokens[places]
        sizes = digits[numbers]
        in_run, parts = np.bincount(runs, sizes)[runs], np.bincount(runs)[runs]
        is_spread = (in_run >= SPREAD_PHONE_DIGITS[0]) & (parts > 1) & (sizes > 1)
        is_spread |= _is_local_number(sizes, runs, parts) & ~is_round[numbers]  # 500-1000 is a range
        is_phone = in_run <= SPREAD_PHONE_DIGITS[1]
        is_account = ~is_phone & (in_run <= MOST_ACCOUNT_DIGITS) & (in_run >= LEAST_ACCOUNT_GROUP * parts)
        np.add.at(uses["phone"], numbers[is_spread & is_phone], 1)
        np.add.at(uses["account"], numbers[is_spread & is_account], 1)
        is_alone = (sizes > 2) & (np.bincount(runs, sizes * (sizes > 2))[runs] <= MOST_CODE_DIGITS)
        for place in np.flatnonzero(is_spread & is_phone & is_alone).tolist():
            run = numbers[slice(*runs.searchsorted([runs[place], runs[place] + 1]))]
            among_pairs[int(numbers[place])][run.tobytes()] += 1
    for form, seen in among_pairs.items():
        if len(seen) >= LEAST_CODE_RUNS and 2 * max(seen.values()) < seen.total():
            uses["phone"][form] -= seen.total()
    for kind, counts in uses.items():
        yield from ((form, int(counts[form]), kind) for form in np.flatnonzero(counts).tolist())


def masked_words(
    written: Written, starts: Array, totals: Array, secrets: Secrets, tokenizer: Tokenizer
) -> dict[int, str]:
    """The kind of each one-word term that must not be published."""
    forms = pa.array(written.forms, pa.large_string())
    inside: Counter[int] = Counter()
    kinds: dict[int, str] = {}
    for form, count, kind in (
        *_cut_parts(secrets, tokenizer, written.forms),
        *_number_parts(written, forms, starts),
    ):
        word = int(written.term_of[form])
        inside[word] += count
        kinds.setdefault(word, kind)
    private = {word: kinds[word] for word, count in inside.items() if 2 * count >= totals[word]}
    return private | {int(written.term_of[form]): kind for form, kind in private_strings(forms).items()}


def private_strings(strings: pa.Array) -> dict[int, str]:
    """The kind of each string that holds something private."""
    suspects = pc.indices_nonzero(pc.match_substring_regex(strings, _MAY_BE_PRIVATE))
    return {
        number: spans[0][2]
        for number, text in zip(suspects.to_pylist(), strings.take(suspects).to_pylist(), strict=True)
        if (spans := private_spans(text))
    }


def private_terms(words: list[str], phrases: Array) -> dict[int, str]:
    """The same for the words, and then the phrases. Only those with a telling character are spelled."""
    listed = pa.array(words, pa.large_string())
    is_telling = pc.match_substring_regex(listed, _TELLING).to_numpy(zero_copy_only=False)
    suspects = np.flatnonzero(np.append(is_telling, False)[phrases].any(axis=1))
    found = private_strings(spell_phrases(listed, phrases[suspects]))
    return private_strings(listed) | {len(words) + int(suspects[n]): kind for n, kind in found.items()}


def without_lone_pairs(kinds: dict[int, str], words: list[str], phrases: Array) -> dict[int, str]:
    """Two digits alone give nothing away, even out of a phone number. A phrase with two such pairs does."""
    pairs = {word for word in kinds if len(words[word]) == 2 and words[word].isdigit()}
    is_pair = np.isin(phrases, list(pairs))
    joined = len(words) + np.flatnonzero(is_pair[:, 1:2].any(axis=1) & (is_pair.sum(axis=1) > 1))
    return dict.fromkeys(joined.tolist(), "phone") | {w: kind for w, kind in kinds.items() if w not in pairs}


def stand_ins(kinds: dict[int, str]) -> dict[int, str]:
    """A name such as "[email 1]" for each term. Alphabetical numbering would hint at what they hide."""
    shuffled = np.random.default_rng(0).permutation(sorted(kinds)).tolist()
    return {
        term: f"[{'link' if kinds[term] == QUERY else kinds[term]} {number}]"
        for number, term in enumerate(shuffled, 1)
    }


def published(words: list[str], phrases: Array, names: dict[int, str]) -> pa.Array:
    """The words and then the phrases, with the stand-ins in `names` in place of those that are private."""
    shown = pa.array([names.get(n) or printable(word) for n, word in enumerate(words)], pa.large_string())
    private = sorted(term for term in names if term >= len(words))
    is_private = np.isin(len(words) + np.arange(len(phrases)), private)
    replacements = pa.array([names[term] for term in private], shown.type)
    return pa.concat_arrays(
        [shown, pc.replace_with_mask(spell_phrases(shown, phrases), is_private, replacements)]
    )
