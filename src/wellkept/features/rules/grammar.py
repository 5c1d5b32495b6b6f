"""The forms in which English forbids a thing, or says how it is to be done."""

import re
from collections.abc import Iterator

_WHO = r"(?:(?:you|we|i|agents?|claude|codex|the (?:user|agent|assistant|developer|team))(?:'re| are|'d| is)? )?"
_NOT = (
    r"(?:(?:must|should|shall|may|can|do|does|will|would) ?(?:not|never)|(?:must|should|do|does|ca|wo)n'?t|never"
    r"|no longer|(?:aren't|not|never) (?:allowed|permitted|supposed)|avoid|refrain from|hates?|dislikes?"
    r"|forbids?|rather you didn't|under no circumstances(?: should you)?|(?:nobody|no one) (?:should|may)"
    r"|why (?:did|do|are|would) you(?: keep)?|(?:you keep|stop|quit)(?= \S+ing\b)|stop with)"
    r"(?: (?:ever|you|dare|even|want|wants|like|allow|see|to|it when|think about)\b)*"
)
_IS = r"(?:is|are|stays?|remains?)(?: strictly| completely| now)?"
_MUST = r"(?:(?:always|only|must|should|need to|have to) )"
_ASK = r"(?:ask|check (?:in )?with|confirm|tell me|warn|get (?:my )?\w*\s?(?:approval|permission|ok)|wait for my \w+)"
_CHOOSES = rf"{_WHO}{_MUST}*(?:uses?|prefers?|stick (?:to|with)|(?:switched|moved|migrated) to|standardi[sz]ed on)"
_BY = r"(?:with|through|via|using)"
_PARTICIPLE = r"[\w-]+(?:ed|en|un|ut|ead)"

# Each has a `what`, with the verb that it leaves unsaid.
PROHIBITIONS = [
    (rf"{_WHO}{_NOT} (?P<what>.+)", ""),
    (r"no (?!need|one|longer|idea)(?P<what>.+?)(?: (?:is |are )?(?:allowed|permitted))?", ""),
    (rf"{_WHO}{_MUST}*{_ASK}(?: \w+){{0,3}}? before (?P<what>.+)", ""),
    (r"(?P<what>.+?) (?:needs?|requires?) my (?:\w+ )?(?:approval|permission|ok|okay|sign-off|go-ahead)", ""),
    (rf"(?P<what>.+?) {_IS} (?:forbidden|banned|prohibited|(?:not|never) (?:allowed|permitted|ok))(?P<more> .+)?", ""),
    (rf"(?P<what>.+?) {_IS} (?:off[- ]limits.*|a no-go|my job|mine|(?:done )?by (?:me|ci) only)", ""),
    (
        rf"(?P<what>.+?) {_IS} (?:off[- ]limits|read[- ]only|frozen|immutable|hands[- ]off)(?: (?:for|to) \w+)?",
        "change",
    ),
    (
        r"(?P<what>.+?) (?:(?:must|should|may|can|is|are) ?(?:not|never)|(?:must|should|ca)n't)(?: ever| to)? "
        rf"(?:be|get) (?P<verb>{_PARTICIPLE}(?:(?:,| or) {_PARTICIPLE})*)(?P<more> (?:(?! or ).)+)?",
        "",
    ),
    (rf"(?P<what>.+?) {_IS} (?:never|not) (?:the |an? )?(?:answer|fix|solution|option|acceptable|your \w+)\b.*", ""),
    (rf"(?P<what>.+?) {_IS} not yours to (?P<verb>\w+)", ""),
    (rf"(?P<what>.+?) {_IS} only (?:ever )?(?:changed|edited|updated|modified|written) by (?!you).+", "edit"),
    (rf"(?P<what>.*[/⟧].*?) {_IS} (?:all )?(?:auto-?)?generated(?: (?:by|from|code|files?)\b.*)?", "edit"),
    (rf"nothing (?:ever )?(?:gets|is|(?:should|may|must) (?:be|get)) (?P<verb>{_PARTICIPLE})(?P<what>.*)", ""),
    (r"(?:nobody|no one) (?:ever )?(?P<what>\w+s\b.*)", ""),
    (rf"{_WHO}only (?:run |use |do )?read[- ]only (?:commands|queries|access|operations)?(?P<what>.+)", "change"),
    (r"(?P<what>.+?) (?:stays? out of|(?:never goes|never go|does not go|doesn't go) in(?:to)?) git", "commit"),
    (rf"{_ASK}(?: me)? first (?:if|when|whenever) you (?:want|need|plan|have) to (?P<what>.+)", ""),
    (r"(?:leave|keep) (?P<what>.+?) (?:alone|untouched|as (?:it is|is|they are))", "change"),
    (r"(?:(?:keep your )?hands off|stay (?:out of|away from)|keep out of)(?P<what>.*)", "change"),
    (r"keep (?P<what>.+?) out of (?:git|version control|commits|the repo\w*)", "commit"),
    (r"leave (?P<what>.+?) (?:to|for) (?:me|ci|us|the pipeline)", ""),
    (r"i(?:'ll| will)? (?:handle |do |want to )?(?P<what>.+?) myself", ""),
    (r"i(?:'m| am) the (?:only )?one who (?P<what>.+)", ""),
    (r"only (?:i|ci|the pipeline) (?:can |may |should |gets? to |is allowed to )?(?P<what>.+)", ""),
]
# Each has a `way`, and may say for which `task`.
INSTRUCTIONS = [
    rf"(?:{_CHOOSES}|{_WHO}{_MUST}+(?:pass|add|include)) (?P<way>.+?)(?P<task> (?:for|to|when|with|in|on|as) .+)?",
    r"(?:this|the|our) (?:repo\w*|project|codebase|monorepo) (?:only )?(?:uses|is on) (?P<way>\S+)(?P<task> .+)?",
    r"(?:this is|it's|we're|we are) an? (?P<way>\S+?)(?:-only)? (?:repo\w*|project|monorepo|workspace|shop|codebase)",
    r"(?:we're|we are) on (?P<way>\S+)(?: here| now)?",
    r"(?:our|the) (?P<task>package manager|formatter|linter) (?:here )?is (?P<way>\S+)",
    rf"(?P<task>.+?) (?:{_MUST}+(?:have|include|use|get|pass)|always (?:needs|gets|takes)) (?P<way>.+)",
    rf"{_WHO}{_MUST}+(?P<task>.+) as (?P<way>(?:an? )?\w+)",
    r"it'?s (?P<way>⟦\d+⟧|\S+)(?: here)?",
    r"(?P<way>\S+) only(?P<task> .+)?",
    rf"{_WHO}{_MUST}*(?P<task>(?:\S+ ){{1,5}}?)(?:{_MUST}|goes |(?:go|be|is|are) )*{_BY} (?P<way>.+)",
    rf"{_WHO}{_MUST}+(?P<way>.+)",
]
CONTRAST = r"(?P<good>.+?),? (?:and )?(?:not|never|instead of|rather than|over|in place of) (?P<bad>.+)"
CHANGE = r"(?P<verb>.*(?:switched|moved|migrated)) from (?P<bad>\S+) (?P<good>to .+)"
DESCRIPTION = r"\b(?:is|are|was|were|do|does|did|has|have|will|can|could|it's|that's)\b"
NECESSITY = r"(?<![\w-])(?:always|must|should|only|every)\b"
PERMISSION = r"(.+?) (?:is|are) (?:fine|ok|okay|allowed)\b.*|(?:you can|feel free to) (.+)"
ONLY_WITHIN = rf"{_WHO}(?:can |may |should )?only (?:ever )?(\S+ .*?)\b(?:in|under|inside|within) (.+)"
ONLY_ONE_FILE = rf"{_WHO}only (?:ever )?(edit|change|touch|modify) (\S+)"
SUBJECT = r"(.+?) (?:is|are|gets?|comes?|holds?|contains?|belongs?|lives?|triggers?)\b"
SCOPE = r"(?:in|on|for|when|whenever|while|if|under|inside|during|after|before|until)\b(?! no )"
EXCEPTION = r",? ?\b((?<!bare )except(?: for)?|other than|apart from|outside(?: of)?|unless|without|until)\b ?"
CONSENT = r"\b(?:i|me|my|user|ask\w*|permission|approv\w+|confirm\w*|ok|told|consent|sign-off|explicit\w*|checking)\b"
PURPOSE = r" (?:just |in order )?to (?:⟦\d+⟧|(?:fix|silence|avoid|suppress|get|make|hide|solve|work)\b).*"
BLAME = r"\b(?:wrong|broken?|breaks|old|outdated|slow|bad|messes|corrupts)\b"
PRONOUN = r"\b(?:it|them|there|those|these|one|another|any$)\b"
EXAMPLES = r",? (?:like|such as|e\.g\.?|eg|including|for example),? "
# Every form above has one of these words.
CUE = (
    r"(?i)n['’]t\b|\b(?:no|not|never|dont|cannot|avoid|stop|quit|refrain|hates?|dislikes?|why|before|my|mine|forbid\w*"
    r"|banned|prohibited|limits|only|frozen|immutable|leave|keep|hands|stays?|myself|nobody|uses?|using|prefers?|instead"
    r"|rather|always|must|should|with|through|via|this is|it['’]?s|we['’]re|we are|manager|formatter|linter|switched"
    r"|nothing|generated|autogenerated|first|moved|migrated|who|stick|is on|standardi[sz]ed)\b"
)

_LEAD = (
    r"(?i)^(?:(?:please|pls|also|and|so|just|seriously|again|remember(?: to)?|note|btw|hey|ok|okay|well|absolutely|ffs"
    r"|kindly|dude|oh|look|fyi|for the (?:last time|love of \w+|record)|by the way|as a rule|in general|one more thing"
    r"|i(?:'ve)? (?:already )?(?:told you|said)(?: before)?(?: to)?|from now on|going forward|in (?:the )?future"
    r"|make sure(?: to| you| that)?|be sure to|(?:can|could|would) you)(?:,? |$))*"
)
_PHRASAL_VERBS = {
    r"(?:turn|switch)(?:ing)? off": "disable",
    r"get(?:ting)? rid of|blow(?:ing)? away": "delete",
    r"(?:fire|firing|boot|booting|bring|bringing) up": "start",
    r"(?:fiddle|fiddling|tinker|tinkering|screw|screwing) with": "change",
}
_GOES_ON = r"except|unless|other than|not (?!even)|instead of|rather than|like |such as|e\.g|including"
_BREAK = (
    r"(?i)(?<=[^\s.])(?<!e\.g)(?<!i\.e)[.!?;:]+(?:\s+|$)|\s[-–—]\s|[—–\n]|\s\(|(?<!\()\)"
    r"|,? \b(?:because|cause|since|so|but|which|otherwise|as it|as they)\b | and (?=never|don't|do not|no |always|use )"
)


def clauses(text: str) -> Iterator[str]:
    """A comma ends a clause, unless it is in a list, or before an exception, an example or a contrast."""
    for phrasal, verb in _PHRASAL_VERBS.items():
        text = re.sub(rf"(?i)\b(?:{phrasal})\b", verb, text)
    text = re.sub(r"(?i)\b(never|not|don't),? ever,? ", r"\1 ", text)
    text = re.sub(rf"(?i)(?:[;.] |\s\(|\s[-–—]\s|—)(?={_GOES_ON})", ", ", text)
    for sentence in re.split(_BREAK, text):
        clause, *rest = sentence.strip().split(", ")
        for at, part in enumerate(rest):
            is_item = re.match(r"(?:\S+ ){0,3}(?:\S+$|or |nor |and )", part)
            is_listed = is_item and re.search(r"\b(?:or|nor|and) ", " ".join(rest[at:]))
            is_new = re.match(rf"(?i)(?:{_CHOOSES}|{_WHO}{_NOT}|no|it|it's|they|just) ", part)
            if (is_listed and not is_new and not re.match(f"(?i){SCOPE}", clause)) or re.match(f"(?i){_GOES_ON}", part):
                clause += f", {part}"
            else:
                yield re.sub(_LEAD, "", clause)
                clause = part
        yield re.sub(_LEAD, "", clause)
