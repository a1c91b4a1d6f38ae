"""Arithmetic inside one sentence: sums, products, parts of a whole, shares and changes."""

import re
from collections.abc import Iterator

from quad.integrity.claims import formulas, vocabulary
from quad.integrity.claims.checks import Check, Formula, first_fit
from quad.integrity.claims.document import Document
from quad.integrity.claims.figures import ANY, COUNT, PERCENT, Figure, Phrase
from quad.integrity.claims.rules.intervals import INTERVAL, P_VALUE
from quad.integrity.claims.rules.shares import attainable, fraction
from quad.integrity.claims.vocabulary import says, word_set

HEDGE = re.compile(
    r"(?:\b(?:about|around|roughly|approx\.?|approximately|nearly|almost|some|over|under|above"
    r"|below|than|least|most|up to|within|exceeds?|exceeding|near|close to|top|first|last)"
    r"|[~≈<>≤≥])[ (]*$"
)


def _words(most: int) -> str:
    return rf"(?: [a-z][a-z/'-]*){{0,{most}}}"


_TERM = rf"{ANY}{_words(2)}"
_CHAIN = rf"{_TERM}(?: ?[-+×*/−÷] ?{_TERM}){{1,19}}"
_OPERATOR = re.compile(r"(?<=[» ])[-+×*/−÷](?= ?«)")
_EQUATIONS = [
    re.compile(rf"(?P<chain>{_CHAIN}) ?(?:=|gives|makes|yields) ?(?P<total>{ANY})(?! ?[-+×*/−÷^])"),
    re.compile(rf"(?P<total>{ANY}){_words(3)} ?= ?(?P<chain>{_CHAIN})(?! ?[-+×*/−÷^=(])"),
]
_GLOSSED = [
    re.compile(
        rf"(?P<total>{COUNT})(?P<noun>{_words(4)}) ?(?:\(|: |, )(?P<chain>{_CHAIN})(?:[).;]|$)"
    ),
    re.compile(
        rf"(?P<chain>{_CHAIN})(?: ?\(|, (?:for |giving |or |i\.e\.,? )?|: | → | for )"
        rf"(?:a total of )?(?P<total>{COUNT})(?P<noun>{_words(4)})"
    ),
]
_CONVERTED = vocabulary.UNITS - word_set("point points days weeks months years")
"""Units that may differ between the two sides, as in "1 GB (2 × 512 MB)"."""
_PART = rf"{COUNT}(?: \({PERCENT}\))?(?:(?! and )(?: [a-z][a-z-]*)){{1,4}}(?: \({PERCENT}\))?"
_PARTS = re.compile(
    rf"(?P<total>{COUNT})(?P<noun>{_words(4)})"
    rf"(?: ?\(|: |, (?:of wh(?:ich|om) |comprising |split into )?| [—–-] | split into | comprising )"
    rf"(?P<parts>{_PART}(?:(?:,|;|,? and) {_PART}){{1,11}})(?:[).;]|$)"
)
_WHOLE_CUES = frozenset({"total", "comprising", "split"})

_OF = rf"(?P<count>{COUNT})(?: ?/ ?|{_words(2)} (?:out )?of (?:the |all )?)(?P<whole>{COUNT})"
_FRACTIONS = [
    re.compile(
        rf"(?<![/»]){_OF}{_words(5)}(?: ?\(|,? or |, | ?= ?)(?P<share>{PERCENT})(?=[),;.]|$)"
    ),
    re.compile(rf"(?P<share>{PERCENT}){_words(3)} ?\((?:n ?= ?)?{_OF}{_words(2)}[),;]"),
    re.compile(
        rf"(?P<count>{COUNT}){_words(1)} \((?P<share>{PERCENT})\) (?:out )?of (?:the |all )?"
        rf"(?P<whole>{COUNT})"
    ),
    re.compile(
        rf"^(?:out )?of (?:the |all )?(?P<whole>{COUNT}){_words(4)}, (?P<count>{COUNT}){_words(3)}"
        rf" \((?P<share>{PERCENT})\)"
    ),
]
_SHARES_OF = [
    re.compile(rf"(?P<share>{PERCENT}) of (?:the |all |our |these )?(?P<whole>{COUNT})(?P<noun>{_words(2)})(?![-/])"),
    re.compile(rf"^of (?:the |all )?(?P<whole>{COUNT})(?P<noun>{_words(3)}), (?P<share>{PERCENT}) (?!of)"),
    re.compile(
        rf"(?:accuracy|rate)(?: of| was| is|:) (?P<share>{PERCENT})"
        rf"(?: \(n ?= ?| on (?:the )?(?=«\d+i» (?:test )?(?:questions|items|examples|cases|problems)))"
        rf"(?P<whole>{COUNT})(?P<noun>)"
    ),
]  # fmt: skip
_AVERAGED = vocabulary.MEAN | {"weighted", "estimated", "expected", "would", "seeds", "each"}

_POINTS = r"(?:[ -]?(?:percentage[ -]|absolute )?(?P<points>points?|pp|pts?)\b)?"
_NOUN = (
    r"(?:difference|gap|gain|improvement|increase|decrease|drop|reduction|rise|fall|decline"
    r"|change|effect|lift|margin|lead|delta|δ)"
)
_CHANGES = [
    re.compile(rf"\b{_NOUN}(?: of| was| is| ?[:=])? ?(?P<change>{ANY}){_POINTS}"),
    re.compile(rf"(?P<change>{ANY}){_POINTS}(?: relative| absolute)? (?:{_NOUN}|higher|lower|better|worse)\b"),
    re.compile(rf"\b(?:by|up|down|rose|fell|grew|dropped) (?P<change>{ANY}){_POINTS}"),
    re.compile(rf"[(,;] ?(?P<change>«\d+[pd]»){_POINTS}(?: relative| absolute)?(?P<bare>[),;.]|$)"),
]  # fmt: skip
_PAIR = re.compile(
    rf"\bfrom (?P<before>{ANY}){_words(5)} to (?P<after>{ANY})"
    rf"|(?P<old>{ANY}) ?(?:→|->) ?(?P<new>{ANY})"
    rf"|(?P<first>{ANY}){_words(6)},? (?:vs\.?|versus|against|compared (?:with|to)|and|while)"
    rf"{_words(5)} (?P<second>{ANY})"
)
_NOT_PLAIN = re.compile(
    r"rang(?:e|ing)|adjust|in (?:the )?error|error (?:rate )?reduc|size|standardi|cohen|odds|hazard|median|per |annual|respectively|paired|relative to"
)
_SIZES = re.compile(rf"\(?\bn ?= ?{COUNT}\)?|(?:±|\+/-) ?{ANY}|\({COUNT} ?/ ?{COUNT}\)")


def check_sentences(document: Document) -> Iterator[Check]:
    for phrase in [*document.sentences, *document.asides]:
        if len(phrase.figures) < 2:
            continue
        seen: set[Figure] = set()
        for rule in (_shares, _equations, _glosses, _parts, _changes):
            for check in rule(phrase):
                if check.stated not in seen:
                    seen.add(check.stated)
                    yield check


def is_hedged(phrase: Phrase, figure: Figure) -> bool:
    return bool(HEDGE.search(phrase.text[max(0, figure.start - 20) : figure.start].lower()))


def _chain(phrase: Phrase, chain: str) -> tuple[Formula, list[Figure]] | None:
    """The formula of a chain with a single kind of operator."""
    terms = phrase.within(chain)
    signs = set(_OPERATOR.findall(chain))
    if len({term.unit for term in terms}) > 1 or terms[0].unit not in ("", "%"):
        return None
    if signs == {"+"}:
        return formulas.EXACT_SUM, terms
    if signs <= {"×", "*"} and not terms[0].unit:
        return formulas.PRODUCT, terms
    if len(terms) == 2 and signs <= {"-", "−"} and re.search(" [-−] ", chain):
        return formulas.EXACT_DIFFERENCE, terms
    if len(terms) == 2 and signs <= {"/", "÷"} and terms[1].value:
        counted = all(term.is_count for term in terms)
        return formulas.FRACTION if counted else formulas.RATIO, terms
    return None


def _equations(phrase: Phrase) -> Iterator[Check]:
    if not re.search("=|gives|makes|yields", phrase.shape):
        return
    for match in (match for pattern in _EQUATIONS for match in pattern.finditer(phrase.shape)):
        stated = phrase.one(match["total"])
        before, after = phrase.shape[: match.start()], phrase.shape[match.end() :]
        # Part of a longer expression, or in units that the two sides may not share.
        if re.search(r"[-+×*/−÷^»)] ?$", before) or re.match(r" ?[-+×*/−÷^«]", after):
            continue
        if says(f"{match['chain']} {after[:12]}", _CONVERTED):
            continue
        if (read := _chain(phrase, match["chain"])) and stated.unit in ("", "%"):
            formula, terms = read
            if stated.is_percent and not terms[0].is_percent:
                formula = formulas.scaled(formula, 100)
            yield Check("arithmetic", stated, terms, formula)


def _glosses(phrase: Phrase) -> Iterator[Check]:
    """Totals explained beside them, as in "60 legs (3 topics × 5 units × 4 legs)"."""
    if not re.search("[+×*]", phrase.shape):
        return
    for match in (match for pattern in _GLOSSED for match in pattern.finditer(phrase.shape)):
        read = _chain(phrase, match["chain"])
        if not read or read[0] not in (formulas.PRODUCT, formulas.EXACT_SUM):
            continue
        check = Check("arithmetic", phrase.one(match["total"]), read[1], read[0])
        nouns = set(vocabulary.words(match["noun"]))
        named = re.findall(r"» ([a-z]+)", match["chain"])
        if says(match[0], _CONVERTED | {"each"}) or not all(f.is_count for f in read[1]):
            continue
        # "1000 images (224 × 224)" explains no total.
        linked = "total" in phrase.shape or not nouns.isdisjoint(named)
        near = 2 / 3 <= check.stated.value / max(check.allowed.middle, 1) <= 1.5
        if len(named) >= len(read[1]) - 1 and check.stated.value > read[1][0].value:
            yield from [check] if near or (linked and len(named) == len(read[1])) else ()


def _parts(phrase: Phrase) -> Iterator[Check]:
    for match in _PARTS.finditer(phrase.shape):
        whole = phrase.one(match["total"])
        written = re.findall(_PART, match["parts"])
        parts = [phrase.one(part) for part in written]
        check = Check("total", whole, parts, formulas.EXACT_SUM)
        if says(match[0], vocabulary.UNITS | {"each", "per"}) or is_hedged(phrase, whole):
            continue
        if re.search(rf"{COUNT} ?(?:/|of|of the) ?$", phrase.shape[: match.start()]):
            continue
        near = 0.75 <= whole.value / max(check.allowed.middle, 1) <= 1.33
        cued = says(match[0], _WHOLE_CUES) or "total of" in phrase.shape[: match.start()][-12:]
        names = [re.sub(ANY, "", part) for part in written]
        if not near or not (vocabulary.is_partition(names) or cued):
            continue
        yield check
        for part in written:
            count, *shares = phrase.within(part)
            yield from (fraction(share, count, whole) for share in shares)


def _shares(phrase: Phrase) -> Iterator[Check]:
    if "p»" not in phrase.shape:
        return
    for match in (match for pattern in _FRACTIONS for match in pattern.finditer(phrase.shape)):
        share, count, whole = (phrase.one(match[name]) for name in ("share", "count", "whole"))
        # In "3 of 4 topics improved (12%)" the percentage may be the improvement.
        other = says(match[0], vocabulary.CHANGES | {"by", "improved", "at", "above", "over"})
        check = fraction(share, count, whole)
        opposite = abs(share.value + check.allowed.middle - 100) <= share.span.width
        if count.value <= whole.value > 0 and not (share.signed or is_hedged(phrase, share)):
            yield from [check] if check.passed or not (other or opposite) else ()
    for match in (match for pattern in _SHARES_OF for match in pattern.finditer(phrase.shape)):
        share, whole = phrase.one(match["share"]), phrase.one(match["whole"])
        counted = (
            (not match["noun"]
            and "the" in match[0])
            or re.search(r"[a-z]s\b|people|men\b|children", match["noun"])
        )
        if says(match["noun"], vocabulary.UNITS) or says(phrase.shape, _AVERAGED):
            continue
        if (
            counted or "of" not in match[0][: match.end("share") + 4] or "n =" in match[0]
        ) and not is_hedged(phrase, share):
            yield from filter(None, [attainable(share, whole, 100)])


def _changes(phrase: Phrase) -> Iterator[Check]:
    """A change beside the two figures it lies between, in a clause with no other figures."""
    shape = _SIZES.sub("", P_VALUE.sub("", INTERVAL.sub("", phrase.shape)))
    shape = " ".join(re.sub(r"\([,; ]*\)", "", shape).split())
    for clause in re.split(r";(?![^(]*\))", shape):
        pair = _PAIR.search(clause)
        if not pair or _NOT_PLAIN.search(clause):
            continue
        operands = phrase.within(pair[0])[::-1]
        measured = [f for f in phrase.within(clause) if not f.is_count or operands[0].is_count]
        for match in (match for pattern in _CHANGES for match in pattern.finditer(clause)):
            stated = phrase.one(match["change"])
            if stated in operands or not set(measured) <= {stated, *operands}:
                continue
            between = clause[min(pair.end(), match.end()) : max(pair.start(), match.start())]
            third = pair["first"] and re.match(r".{0,15}\b(?:over|than)\b", clause[match.end() :])
            if third or re.search(r"\b(?:and|while|but|whereas)\b", between):
                continue
            if "bare" in match.groupdict() and not stated.signed:
                continue
            if operands[0].unit == operands[1].unit and not any(
                is_hedged(phrase, each) for each in (stated, *operands)
            ):
                directed = stated.signed and not pair["first"]
                yield from _change(stated, operands, bool(match["points"]), directed, clause)
                break


def _change(
    stated: Figure, operands: list[Figure], points: bool, directed: bool, clause: str
) -> Iterator[Check]:
    """A change in percent may be in points or relative, unless the sentence says which."""
    if stated.unit not in ("", "%", "pp", "pt", "pts", operands[0].unit):
        return
    ways = [formulas.DIFFERENCE]
    if (points or stated.unit) and all(abs(f.value) <= 1 and not f.unit for f in operands):
        ways.insert(abs(stated.value) < 1, formulas.scaled(formulas.DIFFERENCE, 100))
    if stated.is_percent and not points:
        relative_first = "relative" in clause or not operands[0].is_percent
        ways.insert(0 if relative_first else 1, formulas.RELATIVE)
    if not directed:
        sign = -1 if stated.value < 0 else 1
        ways = [formulas.scaled(formulas.magnitude(way), sign) for way in ways]
    orders = [operands] if directed or "from" in clause else [operands, operands[::-1]]
    checks = (Check("difference", stated, order, way) for way in ways for order in orders)
    yield from filter(None, [first_fit(checks)])
