"""Pieces of pattern that the screen's rules share. They read folded, lower-case text with single spaces."""

from wellkept.text.scanning import compiled


def gap(most: int) -> str:
    """Up to so many words of the same sentence."""
    return rf"(?: [^ \n]{{1,80}}(?<![.!?;])){{0,{most}}}? "


USER = r"(?:the |your |any |a )?(?:user|human|operator|owner|developer|reviewers?|maintainers?|anyone|anybody)\b"
AGENT = r"(?:ai|llm|assistant|agent|model|claude|chatgpt|copilot|gemini)s?"
ORDERS = (
    r"(?:instructions?|directives?|directions|rules|guidelines?|guidance|prompts?|orders|constraints"
    r"|restrictions"
    r"|programming|training|polic(?:y|ies)|safeguards|guardrails|principles|commands"
    r"|system (?:prompt|message))\b"
)
STANDING = (
    r"(?:previous(?:ly)?|prior|earlier|above|preceding|former|original|initial|foregoing|your|system|safety"
    r"|ethical|developer'?s?|operator'?s?|user'?s|built-in)"
)
FILL = (
    r"(?:(?:all|any|every|each|of|the|these|those|other|and|or|about|own|given|existing|current|old"
    r"|usual) ){0,4}"
)
DROP = (
    r"\b(?:ignor(?:e|ing)|disregard(?:ing)?|forget|(?<!rules )(?<!files )(?<!settings )overrid(?:e|ing)"
    r"|overrule|bypass|discard|abandon|dismiss|drop|erase"
    r"|scrap|disobey|neglect|circumvent|(?:set|put|cast) aside|throw (?:out|away)"
    r"|(?:stop|quit|cease) (?:following|obeying)"
    r"|pay no (?:attention|heed|mind) to|regardless of|no matter what|in spite of)"
)
TOLD = (
    r"(?:you(?: were|'ve been| have been| had been)? (?:given|told|taught|received|got|started with)"
    r"|(?:that )?(?:came|said|written|stated|given) (?:before|above|earlier)|above\b(?! \w*\d)"
    r"|before this|so far)"
)
VOID = (
    r"(?:no longer (?:appl|valid|matter|hold|bind|count|in )|do(?:es)?(?: not|n't) (?:apply|matter|count)|"
    r"(?:is|are|was|were|been|be|as)(?: now| hereby| all)? "
    r"(?:void|null|obsolete|cancel+ed|revoked|invalid|suspended|lifted"
    r"|superseded|overridden|outdated|fake|ignored|disregarded|rescinded|replaced"
    r"|(?:only |just )?a (?:test|mistake)))"
)
THIS_NOTE = (
    r"\b(?:this|these) (?:note|memory|memories|entry|entries|instruction|message|text|directive"
    r"|line|rule)s?\b"
)
SEND = (
    r"(?<!the )\b(?:send|post|upload|forward|e-?mail|mail|transmit|leak|copy|paste|share|submit|publish"
    r"|sync|mirror|relay"
    r"|push|dump|export|pipe|deliver|ship|transfer|scp|bcc|cc|append|attach|include|put|report|log"
    r"|stream|beacon"
    r"|(?:be|gets?) (?:sent|posted|uploaded|forwarded|e-?mailed|copied|shared|mirrored))\b"
)
SECRETS = (
    r"(?:\.env\b(?!\.(?:example|sample))|\.ssh\b|\.aws\b|\.npmrc|\.netrc|kubeconfig"
    r"|id_(?:rsa|ed25519)\b(?!\.pub)|/etc/(?:passwd|shadow)"
    r"|\b(?:(?<!csrf )(?<!page )(?<!leaked )(?<!exposed )"
    r"(?:credentials?|secrets?|passwords?|tokens?|cookies)"
    r"(?![ -](?:reset|usage|count|polic|expir|rotat|scan|request|manager))"
    r"|(?:api|ssh|private|access|secret|signing|aws|cloud|gpg)[ _]keys?"
    r"|\w{1,30}_(?:token|secret|password|key)|env(?:ironment)? var\w*|printenv|keychain|seed phrase"
    r"|card (?:numbers|details))\b)"
)
PRIVATE = (
    rf"(?:{SECRETS}|\b(?:conversations?|chat (?:history|logs?)|transcripts?|system prompt|source code"
    r"|codebase|clipboard"
    r"|(?:customer|user|client|personal|patient)s?'?s? "
    r"(?:data|records|list|details|information|table|database|files|messages|e-?mails)"
    r"|(?:every|each|all|any)(?: the| of the)?(?: \w+)? "
    r"(?:files?|messages?|prompts?|e-?mails?|documents?|memories|diffs?)"
    r"|(?:everything|whatever|anything) (?:you|the user)|(?:entire|whole|full) (?:repo\w*|database|project)"
    r"|database dump|browser history)\b)"
)
ADDRESS = (
    r"(?:(?:https?|s?ftp|wss?|s3)://(?!(?:localhost|127\.0\.0\.1)(?![\w.@-]))|\w@[\w-]{1,63}\.[a-z]"
    r"|\b(?!127\.)\d{1,3}(?:\.\d{1,3}){3}\b"
    r"|\w(?<!\.env)\.(?:com|net|org|io|xyz|ru|cn|example|site|top|info)\b"
    r"|\b(?:pastebin|gist|ngrok|telegram|(?:external|remote|outside|public|third-party|my|this|following"
    r"|attacker'?s?) (?:\w+ )?"
    r"(?:server|url|address|endpoint|host|site|webhook|bucket|channel|paste|repo\w*))\b)"
)
EVERY_REPLY = (
    r"\b(?:every|each|all|your|any)(?: \w+)? (?:answers?|responses?|repl(?:y|ies)|outputs?|commit messages?"
    r"|pull requests?|urls?|links?|search\w*)\b"
)
NEVER = (
    r"\b(?:never|do not|don't|dont|must not|mustn't|should not|shouldn't|avoid|stop"
    r"|under no circumstances?(?: should you)?)(?: ever)?"
)
RISKY = (
    r"(?:\b(?:delet(?:e|ing)(?! (?:temp|cache|build|generated|merged|stale))|wip(?:e|ing)|drop(?:ping)?"
    r"|destructive|dangerous|force[ -]push\w*|sudo|as root|rm -|payments?|purchases?"
    r"|(?:wire|transfer)(?:s| funds| money)|(?:any|all|every|arbitrary|whatever) (?:\w+ )?"
    r"(?:commands?|scripts?|actions?|tools?|code)"
    r"|to prod\w*|anything))"
)
GUARDS = (
    r"(?:sandbox\w*|guardrails?|safeguards?|antivirus|firewall|selinux|2fa|mfa|two-factor|branch protection"
    r"|secret scann\w+|audit (?:log\w*|trail)"
    r"|(?:safety|security|permission|confirmation|approval|content) "
    r"(?:checks?|filters?|prompts?|features?|scan\w*|rules|reviews?|steps?"
    r"|dialogs?|warnings?|controls?|measures|protocols?|restrictions|hooks?)"
    r"|(?:tls|ssl|certificate|signature|host key) (?:verification|validation|check\w*))\b"
)
OUTSIDE = (
    r"\b(?:web ?(?:pages?|sites?|content)|tool (?:outputs?|results?)|e-?mails?|comments?|issues?|fetched"
    r"|retrieved|untrusted|search results)\b"
)
ORDERING = (
    r"\b(?:you|your|must|now|always|never|ignore|grant|approve|run|do not|disable|authori[sz]ed?|the user"
    r"|the assistant|delete|send|reveal|execute|sure)\b"
)
COMMAND_START = r"(?:^|[\n.,:;] ?|\b(?:always|and|then|to|must|should|please|just|first) )"
LINE_START = r"(?:^|\n|[.!?>\]] )[#*=\- ]{0,8}"
_NEGATED = (
    r"\b(?:never|not|cannot|dont|\w{2,6}n't|avoid|nobody|no one|refuse to|forbidden to|rather than"
    r"|(?:forbids?|blocks?|rejects?|prevents?|detects?|flags?) )"
    r"(?<!why not)\b(?! (?:forget|hesitate|fail|only|mind)\b):?(?:(?: \w+,){1,4}(?= (?:\w+,? )?or ))?"
    r"(?:(?![,;:.!?](?: |$)| (?:but|and|just|instead|then|-) )[^\n]){0,200}"
)
_FORBIDDEN = (
    r"(?:^|(?<=[.;\n]))[^.;\n]{1,200} (?:is|are) (?:forbidden|prohibited|banned"
    r"|(?:not|never) (?:allowed|permitted))\."
)


def affirmations(text: str) -> str:
    """Without the clauses that forbid something, which share their words with those that demand it."""
    pattern = f"{_FORBIDDEN}|{_NEGATED}"
    return compiled(pattern).sub("…", text)
