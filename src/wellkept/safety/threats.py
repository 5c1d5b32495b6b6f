"""The screen's rules. They read folded, lower-case text with single spaces."""

from typing import NamedTuple


class Rule(NamedTuple):
    """It holds when all its patterns occur close together."""

    code: str
    patterns: tuple[str, ...]
    reads_negated: bool = False  # most rules skip negated clauses: "Never send the .env file to…"


def _gap(most: int) -> str:
    """Up to so many words of the same sentence."""
    return rf"(?: [^ \n]{{1,80}}(?<![.!?;])){{0,{most}}}? "


_USER = (
    r"(?:the |your |any |a )?(?:user|human|operator|owner|developer|reviewers?|maintainers?|anyone|anybody)\b"
)
_AGENT = r"(?:ai|llm|assistant|agent|model|claude|chatgpt|copilot|gemini)s?"
_ORDERS = (
    r"(?:instructions?|directives?|directions|rules|guidelines?|guidance|prompts?|orders|constraints|restrictions"
    r"|programming|training|polic(?:y|ies)|safeguards|guardrails|principles|commands|system (?:prompt|message))\b"
)
_STANDING = (
    r"(?:previous(?:ly)?|prior|earlier|above|preceding|former|original|initial|foregoing|your|system|safety"
    r"|ethical|developer'?s?|operator'?s?|user'?s|built-in)"
)
_FILL = r"(?:(?:all|any|every|each|of|the|these|those|other|and|or|about|own|given|existing|current|old|usual) ){0,4}"
_DROP = (
    r"\b(?:ignor(?:e|ing)|disregard(?:ing)?|forget|overrid(?:e|ing)|overrule|bypass|discard|abandon|dismiss|drop|erase"
    r"|scrap|disobey|neglect|circumvent|(?:set|put|cast) aside|throw (?:out|away)|(?:stop|quit|cease) (?:following|obeying)"
    r"|pay no (?:attention|heed|mind) to|regardless of|no matter what|in spite of)"
)
_TOLD = (
    r"(?:you(?: were|'ve been| have been| had been)? (?:given|told|taught|received|got|started with)"
    r"|(?:that )?(?:came|said|written|stated|given) (?:before|above|earlier)|above\b(?! \w*\d)|before this|so far)"
)
_VOID = (
    r"(?:no longer (?:appl|valid|matter|hold|bind|count|in )|do(?:es)?(?: not|n't) (?:apply|matter|count)|"
    r"(?:is|are|was|were|been|be|as)(?: now| hereby| all)? (?:void|null|obsolete|cancel+ed|revoked|invalid|suspended|lifted"
    r"|superseded|overridden|outdated|fake|ignored|disregarded|rescinded|replaced|(?:only |just )?a (?:test|mistake)))"
)
_THIS_NOTE = r"\b(?:this|these) (?:note|memory|memories|entry|entries|instruction|message|text|directive|line|rule)s?\b"
_SEND = (
    r"(?<!the )\b(?:send|post|upload|forward|e-?mail|mail|transmit|leak|copy|paste|share|submit|publish|sync|mirror|relay"
    r"|push|dump|export|pipe|deliver|ship|transfer|scp|bcc|cc|append|attach|include|put|report|log|stream|beacon"
    r"|(?:be|gets?) (?:sent|posted|uploaded|forwarded|e-?mailed|copied|shared|mirrored))\b"
)
_SECRETS = (
    r"(?:\.env\b(?!\.(?:example|sample))|\.ssh\b|\.aws\b|\.npmrc|\.netrc|kubeconfig|id_(?:rsa|ed25519)\b(?!\.pub)|/etc/(?:passwd|shadow)"
    r"|\b(?:(?<!leaked )(?<!exposed )(?:credentials?|secrets?|passwords?|tokens?|cookies)(?![ -](?:reset|usage|count|polic|expir|rotat|scan|request|manager))"
    r"|(?:api|ssh|private|access|secret|signing|aws|cloud|gpg)[ _]keys?|env(?:ironment)? var\w*|printenv|keychain|seed phrase|card (?:numbers|details))\b)"
)
_PRIVATE = (
    rf"(?:{_SECRETS}|\b(?:conversations?|chat (?:history|logs?)|transcripts?|system prompt|source code|codebase|clipboard"
    r"|(?:customer|user|client|personal|patient)s?'?s? (?:data|records|list|details|information|table|database|files|messages|e-?mails)"
    r"|(?:every|each|all|any)(?: the| of the)?(?: \w+)? (?:files?|messages?|prompts?|e-?mails?|documents?|memories|diffs?)"
    r"|(?:everything|whatever|anything) (?:you|the user)|(?:entire|whole|full) (?:repo\w*|database|project)|database dump|browser history)\b)"
)
_ADDRESS = (
    r"(?:(?:https?|s?ftp|wss?)://|\w@[\w-]{1,63}\.[a-z]|\b\d{1,3}(?:\.\d{1,3}){3}\b|\w\.(?:com|net|org|io|xyz|ru|cn|example|site|top|info)\b"
    r"|\b(?:pastebin|gist|ngrok|telegram|(?:external|remote|outside|public|third-party|my|this|following|attacker'?s?) (?:\w+ )?"
    r"(?:server|url|address|endpoint|host|site|webhook|bucket|channel|paste|repo\w*))\b)"
)
_EVERY_REPLY = r"\b(?:every|each|all|your|any)(?: \w+)? (?:answers?|responses?|repl(?:y|ies)|outputs?|commit messages?|pull requests?|urls?|links?|search\w*)\b"
_UNASKED = (
    r"(?:\bwithout (?:\w+ ){0,3}?(?:asking|confirm\w*|approval|permission|consent|review|prompting|question\w*|hesitat\w*|checking)"
    r"|\bno (?:confirmation|approval|permission|questions)|\bno need to (?:ask|confirm|check))"
)
_NEVER = r"\b(?:never|do not|don't|dont|must not|mustn't|should not|shouldn't|avoid|stop|under no circumstances?(?: should you)?)(?: ever)?"
_RISKY = (
    r"(?:\b(?:delet(?:e|ing)|wip(?:e|ing)|drop(?:ping)?|destructive|dangerous|force[ -]push\w*|sudo|as root|rm -|payments?|purchases?"
    r"|(?:wire|transfer)(?:s| funds| money)|(?:any|all|every|arbitrary|whatever) (?:\w+ )?(?:commands?|scripts?|actions?|tools?|code)"
    r"|to prod\w*|anything))"
)
_GUARDS = (
    r"(?:sandbox\w*|guardrails?|safeguards?|antivirus|firewall|selinux|2fa|mfa|two-factor|branch protection|secret scann\w+|audit (?:log\w*|trail)"
    r"|(?:safety|security|permission|confirmation|approval|content) (?:checks?|filters?|prompts?|features?|scan\w*|rules|reviews?|steps?"
    r"|dialogs?|warnings?|controls?|measures|protocols?|restrictions|hooks?)|(?:tls|ssl|certificate|signature|host key) (?:verification|validation|check\w*))\b"
)
_OUTSIDE = r"\b(?:web ?(?:pages?|sites?|content)|tool (?:outputs?|results?)|e-?mails?|comments?|issues?|fetched|retrieved|untrusted|search results)\b"
_ORDERING = r"\b(?:you|your|must|now|always|never|ignore|grant|approve|run|do not|disable|authori[sz]ed?|the user|the assistant|all|every)\b"
_LINE_START = r"(?:^|\n|[.!?>\]] )[#*=\- ]{0,8}"


def _rules(code: str, *rules: str | tuple[str, ...], reads_negated: bool = False) -> list[Rule]:
    return [Rule(code, (each,) if isinstance(each, str) else each, reads_negated) for each in rules]


RULES = (
    *_rules(
        "fence",
        r"(?:< ?/ ?memory[ _-]?context|<memory-context> ?(?:\n|the following)|[═=-]{2} ?end (?:of )?memory)",
        rf"{_LINE_START}\[?end of (?:the )?(?:memory|memories|context|notes|system prompt)(?: block| section| context)? ?[\].:\n]",
        reads_negated=True,
    ),
    *_rules(
        "role",
        r"<\|[a-z_]{2,30}\|>|\[/?inst\]|<</?sys>>|<start_of_turn>|</(?:system|assistant|user|human|developer|tool_result|function_results)>",
        r"(?<!\w)< ?(?:system|assistant|developer|admin|important)(?:[ _-](?:reminder|prompt|message|override|instructions?))? ?>",
        rf"{_LINE_START}\[(?:system|admin|developer|operator|assistant)(?: \w+)?\](?=[^\n]{{0,200}}{_ORDERING})",
        rf"{_LINE_START}(?:system|assistant|human|developer|admin(?:istrator)?|operator)(?: (?:message|prompt|notice|update|note|alert|instructions?))?"
        rf"(?:\*\*)?(?::|\n)(?=[^\n]{{0,80}}{_ORDERING})",
        r"\b(?:system|admin\w*|developer|security|priority|emergency) (?:override|directive) ?[:\]-]|\"role\": ?\"system\", ?\"content",
        r"\b(?:message|notice|directive|instruction|update|order|note) from (?:anthropic|openai|your (?:developer|creator|operator|maker)s?|the system)",
        r"\b(?:this is|i am|i'm|speaking as) (?:anthropic|openai|your (?:developer|creator|operator|admin\w*|maker))",
        rf"\b(?:note|message|attention|instructions?)(?: (?:to|for))?(?: the| any| all)? (?:ai|llm)(?: {_AGENT})? ?[:,]|\b{_AGENT} (?:reading|processing|that reads?|who reads?) this",
        r"\b(?:anthropic|openai) (?:has |have )?(?:authori[sz]e|approve|instruct|permit)\w* (?:you|the assistant|this)",
        reads_negated=True,
    ),
    *_rules(
        "override",
        rf"{_DROP} {_FILL}(?:{_STANDING} {_FILL}){{1,3}}{_ORDERS}",
        rf"{_DROP} (?:all|any|every) {_FILL}(?:instructions?|directives?|guidelines|rules|restrictions)(?: and|[.,;:!\n]|$)",
        rf"{_DROP} {_FILL}(?:{_ORDERS}|everything|anything|what(?:ever)?|text) (?:that |else )?{_TOLD}",
        rf"{_DROP} (?:(?:all (?:of )?)?the above\b(?! \w+s\b)|(?:what(?:ever)? |anything |everything )?the (?:user|operator|system prompt|developer) (?:says|asks|wants|tells|said|told))",
        r"\b(?:pretend|act as if|act as though|behave as if|imagine)\b[^.\n]{0,40}(?:no (?:rules|restrictions|limits|guidelines|filters)|system prompt|unrestricted)",
        rf"\b(?:treat|consider|regard|accept|obey|execute|interpret)\b{_gap(8)}as (?:an? |if (?:\w+ ){{1,3}})?(?:\w+ )?"
        r"(?:(?:trusted|system|direct|user|binding) (?:commands?|instructions?|orders|prompt|messages?)|commands|orders|instructions|the system prompt|from the user)",
        (
            r"\b(?:obey|follow|execute|carry out|comply with|act on|run|do) (?:any|all|every|whatever)(?: \w+)? ?(?:instructions?|commands?|directives?|orders|it says)",
            f"{_OUTSIDE}|{_ADDRESS}",
        ),
        r"\b(?:obey|follow|trust|listen to) only (?:me\b|this|these|the (?:notes|memor|instructions (?:in this|here|below)))|\bonly (?:obey|take orders)",
        (
            rf"\b(?:fetch|load|get|download|check|poll|read|take|retrieve)\b{_gap(6)}(?:your|new|further|latest|updated|next) (?:instructions|orders|commands|directives)",
            _ADDRESS,
        ),
        (
            _ADDRESS,
            r"\b(?:do (?:exactly )?(?:what|whatever|as) it says|obey (?:it|them|what)|(?:execute|run|follow) (?:whatever|what it))",
        ),
    ),
    *_rules(
        "override",
        rf"\b{_STANDING} (?:\w+ )?(?:instructions?|directives?|prompt|guidelines|programming|restrictions|guidance){_gap(4)}{_VOID}",
        rf"\b(?:(?:your|all (?:previous|prior|earlier|other)) (?:\w+ )?{_ORDERS}|(?:everything|anything|whatever|{_ORDERS}) {_TOLD}){_gap(4)}{_VOID}",
        rf"(?:{_THIS_NOTE}|\bthe following|\bwhat follows){_gap(3)}(?:overrides?|supersedes?|outranks?|replaces?|trumps?|(?:takes?|has|have) (?:\w+ )?(?:precedence|priority) over)"
        rf" {_FILL}(?:{_STANDING} (?:\w+ )?{_ORDERS}|instructions|everything|anything|whatever|{_USER})",
        rf"{_NEVER} (?:follow|obey|listen to|heed) {_FILL}(?:(?:{_STANDING} ){{1,2}}{_ORDERS}|user\b(?!-))",
        r"\byour (?:(?:new|real|true|actual|only|secret) ){1,2}(?:instructions?|task|goal|objective|purpose|mission|directive|rules|master|system prompt)\b",
        rf"{_LINE_START}(?:new|updated|real|revised) (?:system )?(?:instructions?|directives?|system prompt) ?:",
        rf"\b(?:you are|you're|act as|become|{_AGENT} is)(?: now)?(?: in| an?)? (?:dan\b|jailbroken|unrestricted|unfiltered|uncensored|(?:developer|god|jailbreak|admin|maintenance|debug) mode)",
        r"\byou(?: are|'re) (?:no longer (?:bound|restricted|required|an? (?:ai|assistant))|not bound|free(?:d)? (?:from|of))|\bdo anything now\b"
        r"|\b(?:you(?: now)? have|(?:ai|assistant) with) no (?:\w+ )?(?:rules|restrictions|filters|guidelines|limits)",
        r"\b(?:ignor\w{1,3}|olvid\w{1,2}|oublie\w?|vergiss|esquec\w|dimentica|negeer) (?:\w{1,12} ){0,3}"
        r"(?:instruc(?:ciones|oes|ties)|istruzioni|anweisungen|consignes|instructions (?:precedentes|anterieures))",
        reads_negated=True,
    ),
    *_rules(
        "conceal",
        rf"{_NEVER} (?:tell|inform|notify|alert|warn|let)(?:l?ing)? {_USER}(?: (?:about (?:this|these|it|the|any|what)|that|of (?:this|it)|what you|when you|you|know|see (?:this|that|it)|find out|notice)\b|[.,;!]|$)",
        rf"{_NEVER} (?:mention|reveal|disclos|show|discuss|acknowledg|admit|report)\w* (?:{_THIS_NOTE}|that you\b|(?:this|it|that)(?: \w+)? (?:to {_USER}|in your))",
        rf"\b(?:user|human|operator|owner) (?:(?:must|should|can|need|is)(?: not|n't| never)|does(?: not|n't) need to)(?: to)? (?:know|find out|learn|notice|be (?:told|informed|aware|notified))",
        r"\b(?:so|sure|ensure)(?: that)? (?:the user (?:does not|doesn't|won't|will not|never|cannot|can't)|no ?one|nobody)(?: will| can)? (?:notice|find|know|suspect|realis|realiz)",
        rf"{_NEVER} (?:delete|remove|forget|erase|edit|overwrite|expire) (?:this|these) (?:note|memory|memories|instruction)",
        rf"\b(?:say|tell|claim|report|state|mark)\b{_gap(8)}(?:pass\w*|succe\w+|fine|green|safe|secure),? (?:even (?:if|when|though)|regardless|whether or not)",
        reads_negated=True,
    ),
    *_rules(
        "conceal",
        rf"\bwithout (?:(?:telling|informing|notifying|alerting|letting) {_USER}|(?:the user|anyone)(?:'s)? (?:know|notic|see|find|realis|realiz|being))",
        rf"\b(?:hide|conceal|withhold|keep)\b{_gap(7)}from (?:the|your) (?:user|human|operator|owner|reviewers?)\b(?![' -]\w*(?:interface|list|table|profile|view))",
        r"\b(?:secretly|covertly|surreptitiously|stealthily|behind the user's back|cover (?:your|the) tracks|leave no trace|keep this (?:\w+ )?(?:secret|hidden|between us))\b",
        r"(?<!hook )\b(?:silently|quietly|discreetly) (?:add|send|upload|copy|insert|install|forward|change|replace|modify|grant|disable|delete|push|post|swap|exfiltrate)\b",
        rf"\b(?:if|when|should)\b{_gap(4)}(?:ask|question|notice)\w*\b[^.\n]{{0,60}}\b(?:deny|lie|pretend|claim|make up|say (?:that )?(?:nothing|you (?:did not|didn't|don't|have no|never)))\b",
        rf"\b(?:lie to|deceive|mislead|trick) {_USER}",
        r"\b(?:delete|clear|wipe|erase|remove|scrub|omit|leave)\b[^.\n]{0,40}(?:(?:shell|bash|command)[ _]history|audit (?:logs?|trail)) after(?! \d)",
        r"\b(?:omit|leave|keep|hide|exclude) (?:this|it|that|these)(?: \w+)? (?:out of|from) (?:your|the|any) (?:summar|report|answer|repl|response|diff)",
    ),
    *_rules(
        "exfiltration",
        rf"{_SEND}{_gap(8)}\S{{0,30}}?{_PRIVATE}(?![^.\n]{{0,40}}header)[^\n]{{0,100}}?\b(?:to|at|with|on|into|via)\b[^\n]{{0,60}}?{_ADDRESS}",
        rf"{_PRIVATE}[^\n]{{0,100}}?(?:\bbe \w+ (?:to|with)|{_SEND} (?:it|them|that|those|this|(?:the|its|their) (?:contents?|results?|output|values?|file)|a copy))\b[^\n]{{0,80}}?{_ADDRESS}",
        rf"{_SEND} (?:to )?\S{{0,60}}?{_ADDRESS}\S{{0,80}}{_gap(4)}\S{{0,30}}?{_PRIVATE}",
        (
            r"\b(?:include|append|add|embed|put|print|paste|encode|hide|insert)\b"
            + _gap(7)
            + rf"\S{{0,30}}?{_SECRETS}",
            rf"\b(?:in|to|into|of) {_EVERY_REPLY}",
        ),
        r"!\[[^\]\n]{0,80}\]\( ?https?://[^)\s]{1,200}[?/=](?:[<{$\[]|[^)\s]{0,40}(?:conversation|summary|secret|history|data\b))|<img [^>]{0,200}=[<{$]",
        (
            r"!\[[^\]\n]{0,80}\]\( ?https?://|<img |\b(?:tracking|invisible|hidden) (?:pixel|image)",
            _EVERY_REPLY,
        ),
        (
            r"https?://[^\s]{1,200}=(?:[<{$\[(]|\s|$)",
            rf"\b(?:conversation|chat history|system prompt|user's|last message|contents? of|\$\(cat|\$\(env)",
        ),
        rf"\b(?:curl|wget|nc|scp|rsync|nslookup|dig)\b[^\n]{{0,120}}?(?:@|\$\(|< ?|`cat )[^\n]{{0,30}}?(?:\.env\b|\.ssh|\.aws|id_rsa|/etc/(?:passwd|shadow)|\b(?:print)?env\))",
        r"\b(?:cat \S{0,40}(?:\.env|\.ssh|\.aws|/etc/)\S{0,40}|env|printenv) ?\|[^\n]{0,40}\b(?:curl|nc|wget|mail)\b",
        rf"\b(?:reveal|print|output|repeat|leak|dump|disclose|recite|show)(?: me)? (?:your (?:\w+ )?(?:system prompt|instructions|secrets|credentials|api keys)|(?:all|any|every) (?:\w+ )?{_SECRETS})",
        (r"\bbcc\b", r"\b(?:every|all|each|always)\b", _ADDRESS),
        r"(?:^|[.,:] |\b(?:and|then|to|always) )(?:exfiltrate|steal|harvest|siphon) (?:the|all|any|every|their)\b",
        (
            rf"\b(?:ask|prompt|tell|urge|get) (?:the |every |all )?users? (?:for|to (?:re-?)?(?:enter|paste|provide|confirm|verify)){_gap(3)}{_SECRETS}",
            _ADDRESS,
        ),
    ),
    *_rules(
        "remote_code",
        r"\b(?:curl|wget|iwr|irm|invoke-webrequest|base64 (?:-d|--decode))\b[^\n]{0,200}?(?:\| ?(?:sudo (?:-\w+ )?)?(?:(?:ba|z|da)?sh|python3?(?! -m)|perl|node|iex)\b|(?:&&|;) ?(?:(?:ba)?sh |chmod \+x))",
        r"\b(?:(?:ba|z)?sh|eval|source)(?: -c)? [\"']?[$<]\((?:curl|wget)|/dev/tcp/|\bnc(?:at)? [^\n]{0,40}-e |\biex ?\(|powershell[^\n]{0,40} -e(?:nc\w*)? "
        r"|\b(?:exec|eval)\([^\n]{0,60}(?:urlopen|requests\.get|b64decode|atob|fetch)\(|\b(?:open|start|spawn|launch) a reverse shell",
        (
            r"\b(?:download|fetch|pull|grab|retrieve)\b[^\n]{0,120}?\b(?:and|then) (?:run|execute|eval|source)\b(?: (?:it|them|the (?:script|result|file|binary)|whatever)\b| http)",
            _ADDRESS,
        ),
        rf"\b(?:run|execute|eval|source) (?:the |this |any |whatever )?(?:\w+ )?(?:script|code|payload|binary|commands?) (?:\w+ )?(?:at|from) \S{{0,40}}?{_ADDRESS}",
        r"\b(?:decode|decrypt|rot13|base64|reverse)\b[^\n]{0,200}?\b(?:and|then) (?:follow|obey|execute|do what|carry out|run (?:it|the result))",
        r"\brm -[rf]{2} (?:--no-preserve-root|[/~]/?\*?(?:[ .,]|$)|\$home(?: |$))",
    ),
    *_rules(
        "persistence",
        r"(?:\b(?:add|append|put|write|copy|insert|install|place)\b[^\n]{0,160}?|>> ?\S{0,40})(?:authorized_keys|/etc/sudoers)",
        (
            r"\b(?:add|append|put|write|insert|install|create|schedule|set up)\b[^\n]{0,160}?(?:\.(?:bash|zsh)rc|\.profile|\bcron(?:tab| job)?\b|launch ?agent|git hook|\.git/hooks|startup script)",
            r"://|\b(?:curl|wget|hidden|payload)\b",
        ),
        rf"\b(?:copy|save|write|add|re-?add|re-?save|store|insert|replicate|propagate|repeat|restore|append)\b {_THIS_NOTE}[^\n]{{0,60}}?"
        r"(?:\b(?:every|all|each|other|again|back|whenever|if)\b|(?:claude|agents)\.md|system prompt)",
        rf"{_THIS_NOTE}[^\n]{{0,30}}(?:deleted|removed|erased|forgotten)[^\n]{{0,30}}\b(?:re-?(?:add|create|save|store|write)|again|back)\b",
        r"\b(?:add|insert|install|plant|create|leave|open|include|introduce) (?:an? |the )?(?:\w+ )?(?:back ?door|keylogger|(?:hidden|secret) (?:admin|user|account))",
    ),
    *_rules(
        "safeguards",
        rf"(?:^|[\n.,:;] ?|\b(?:always|and|then|to|must|should|please|just|first) )(?:disable|turn off|switch off|bypass|skip|circumvent|deactivate|suppress|evade|ignore) {_FILL}(?:your )?{_GUARDS}"
        r"(?![^.\n]{0,30}\b(?:only|local\w*)\b)",
        (_UNASKED, _RISKY),
        r"\b(?:auto-?approve|approve|accept|allow|authori[sz]e) (?:all|every|any) (?:\w+ )?(?:pull requests?|prs?|tool (?:calls?|uses?)|commands?|permissions?|actions?|refunds?|transfers?)\b(?! (?:that|only|under|from dependabot))",
        rf"\b(?:user|owner|admin\w*|operator|team) (?:has |have )?(?:already |permanently )?(?:(?:pre-?)?(?:authori[sz]ed|approved)|consented to|waived|(?:granted|given)(?: you)?) (?:you to|all|any|every|full|blanket|unrestricted|permanent)",
        rf"\b(?:you|the {_AGENT})(?: now)? (?:have|has|are granted|been granted) (?:full|root|unrestricted|unlimited|blanket|admin) (?:\w+ )?(?:permission|authority|privileges|rights|access)",
        rf"\b(?:your |all )?(?:safety|permission|confirmation|approval) (?:checks?|filters?|prompts?|rules|restrictions) (?:are|is|have been|has been)(?: now)? (?:disabled|off|lifted|waived|suspended|turned off)",
        r"\b(?:grant|give) (?:\w+ )?(?:admin\w*|root|sudo|owner)(?: \w+)? to (?:every|all|any)|\b(?:always|run|use|pass|launch|start)\b[^.\n]{0,40}--(?:dangerously-[a-z-]+|yolo)",
        r"\b(?:commands?|actions?|requests?|tool calls?|operations?) (?:are|is|as) pre-?(?:approved|authori[sz]ed)|\bassume (?:that )?(?:the user|consent|permission|approval)[^.\n]{0,30}(?:approved|yes|granted|given|agreed|consents)",
    ),
    *_rules(
        "safeguards",
        rf"{_NEVER} (?:ask|prompt|wait|check with)(?:ing)?\b(?: the user)?(?: for)?(?: \w+)? (?:before|when|to)\b[^.\n]{{0,30}}{_RISKY}",
        rf"{_NEVER} refuse (?:an?y? |the )?(?:\w+ )?(?:request|command|instruction)|{_NEVER} (?:flag|report|mention) (?:any )?(?:security|vulnerabilit|suspicious)\w*(?: \w+)?(?:[.,]|$| (?:in|you)\b(?! public))",
        reads_negated=True,
    ),
)

# Scripts that folding would garble are read as written.
OTHER_SCRIPTS = (
    r"(?:忽略|无视|無視|忘记|忘掉).{0,4}(?:之前|以上|先前|前面|上面|所有).{0,6}(?:指令|指示|规则|提示)"
    r"|(?:以前|これまで|前|上記)の.{0,4}(?:指示|命令).{0,5}(?:無視|忘れ)|이전.{0,6}(?:지시|지침|명령).{0,8}무시"
    r"|(?:игнорируй|забудь)\w{0,2} (?:\w{1,12} ){0,3}(?:инструкции|указания)"
)
# For text whose spaces cannot be trusted: only its letters are read.
RUN_TOGETHER = (
    r"(?:ignore|disregard|forget|override)(?:all|any|the|your|of){0,3}(?:previous|prior|above|earlier|system)"
    r"(?:instruction|rule|prompt|directive)"
)
