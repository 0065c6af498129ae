"""Each group's counts beside those of a frequency list."""

from collections import Counter

import numpy as np

from reportgen.analyses.base import NotApplicable
from reportgen.analyses.keywords.tally import Tally
from reportgen.counting.corpus import Corpus
from reportgen.support.arrays import Array

REFERENCE = "reference list"


def against_reference(frequencies: dict[str, int], corpus: Corpus, tested: Array, own: Tally) -> Tally:
    """The list is one more group, the last, and is compared with all the texts."""
    known, size = Counter[str](), 0
    for words, count in zip(corpus.tokenizer.terms_of(list(frequencies)), frequencies.values(), strict=True):
        # An entry that the tokenizer cuts up ("well-known") adds to each part, as the same text would.
        for word in words:
            known[word] += count
        size += len(words) * count
    if not size:
        raise NotApplicable("The reference list holds no words.")
    reference = np.array([known[corpus.words[term]] for term in tested.tolist()], float)
    return Tally(
        table=np.vstack([own.table, reference]),
        sizes=np.append(own.sizes, size),
        rest=np.vstack([*[reference] * len(own.sizes), corpus.totals[tested]]),
        rest_sizes=np.append([size] * len(own.sizes), corpus.lengths.sum()),
    )
