"""Tokens that announce themselves with a prefix."""

from collections.abc import Iterator
from re import escape
from typing import NamedTuple

from wellkept.secrets.values import is_filler
from wellkept.text.keywords import Keywords
from wellkept.text.scanning import Finding, compiled


class Vendor(NamedTuple):
    name: str
    prefixes: str  # separated by spaces
    alphabet: str
    shortest: int  # characters after the prefix


ALNUM = "A-Za-z0-9"
URLSAFE = ALNUM + r"_\-"
DOTTED = URLSAFE + "."
BASE64 = URLSAFE + "+/="
HEX = "0-9a-fA-F"
UPPER = "A-Z0-9"

VENDORS = (
    Vendor("wellkept", "wkept_", HEX, 64),
    # Models
    Vendor("OpenAI, Anthropic, OpenRouter, DeepSeek", "sk-", URLSAFE, 12),
    Vendor("Hugging Face", "hf_ api_org_", ALNUM, 30),
    Vendor("Groq, xAI, Perplexity, Replicate, Fireworks", "gsk_ xai- pplx- r8_ fw_ csk-", ALNUM, 20),
    Vendor("NVIDIA, Together, Pinecone, Jina", "nvapi- tgp_v1_ pcsk_ jina_", URLSAFE, 30),
    Vendor("LangSmith, Tavily, Weights & Biases", "lsv2_ ls__ tvly- wandb_v1_", URLSAFE, 24),
    Vendor("Firecrawl, E2B, Databricks, Mailgun", "fc- e2b_ dapi key-", HEX, 32),
    # Clouds
    Vendor("AWS key id", "AKIA ASIA ABIA ACCA", UPPER, 16),
    Vendor("AWS Bedrock", "ABSK bedrock-api-key-", BASE64, 40),
    Vendor("Google", "AIza GOCSPX-", URLSAFE, 24),
    Vendor("Google OAuth", "ya29. 1//0", DOTTED, 24),
    Vendor("Alibaba, Tencent", "LTAI AKID", ALNUM, 12),
    Vendor("DigitalOcean", "dop_v1_ doo_v1_ dor_v1_", ALNUM, 32),
    Vendor("Vault, Terraform", "hvs. hvb. hvr. atlasv1.", URLSAFE, 20),
    Vendor("Doppler", "dp.pt. dp.st. dp.sa. dp.ct.", DOTTED, 30),
    Vendor("Fly.io", "fo1_ fm1a_ fm1r_ fm2_", BASE64, 30),
    Vendor("Heroku, Netlify, Render, Vercel", "HRKU- nfp_ rnd_ vcp_ vck_", URLSAFE, 24),
    Vendor("Supabase, Neon, Aiven", "sbp_ sb_secret_ napi_ npg_ AVNS_", URLSAFE, 12),
    Vendor("PlanetScale", "pscale_tkn_ pscale_pw_ pscale_oauth_", DOTTED, 24),
    Vendor("Pulumi, Tailscale, OpenShift", "pul- tskey- sha256~", URLSAFE, 24),
    Vendor("age", "AGE-SECRET-KEY-", UPPER, 30),
    # Code hosts and builds
    Vendor("GitHub", "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", ALNUM + "_", 16),
    Vendor("GitLab", "glpat- gldt- glrt- glptt- glcbt- gloas- glsoat- glagent- GR1348941", DOTTED, 16),
    Vendor("Atlassian", "ATATT ATCTT ATBB", BASE64, 24),
    Vendor("CircleCI, Buildkite, Sourcegraph", "CCIPAT_ bkua_ sgp_", URLSAFE, 30),
    Vendor("SonarQube", "squ_ sqp_ sqa_", ALNUM, 30),
    # Registries
    Vendor("npm, RubyGems, Clojars, Artifactory", "npm_ rubygems_ CLOJARS_ AKCp cmVmdGtu", ALNUM, 30),
    Vendor("PyPI", "pypi-Ag", URLSAFE, 30),
    Vendor("NuGet", "oy2", "a-z0-9", 43),
    Vendor("Docker Hub", "dckr_pat_ dckr_oat_", URLSAFE, 20),
    # Payments and shops
    Vendor("Stripe, Clerk, Razorpay", "sk_live_ sk_test_ rk_live_ rk_test_ sk_prod_ rzp_live_", ALNUM, 10),
    Vendor("ElevenLabs, Resend, Brevo", "sk_ re_ xkeysib- xsmtpsib-", URLSAFE, 28),
    Vendor("Webhook signing secret", "whsec_", BASE64, 20),
    Vendor("Square, Meta", "sq0atp- sq0csp- EAA", URLSAFE, 22),
    Vendor("Shopify", "shpat_ shpca_ shppa_ shpss_", ALNUM, 24),
    Vendor("Plaid, Braintree", "access-production- access-sandbox- access_token$", URLSAFE + "$", 30),
    # Chat, mail and work
    Vendor("Slack", "xoxa- xoxb- xoxc- xoxd- xoxe- xoxp- xoxr- xoxs- xapp-", URLSAFE, 10),
    Vendor("SendGrid, Mapbox", "SG. sk.ey", DOTTED, 30),
    Vendor("Twilio", "SK", HEX, 32),
    Vendor("Notion, Linear", "ntn_ secret_ lin_api_ lin_oauth_", ALNUM, 32),
    Vendor("Figma, Postman, HubSpot, Contentful", "figd_ PMAK- pat-na1- pat-eu1- CFPAT-", URLSAFE, 30),
    Vendor("Dropbox", "sl.", DOTTED, 100),
    # Monitoring
    Vendor("Grafana, Sentry, PostHog", "glsa_ glc_ sntrys_ sntryu_ phx_", BASE64, 30),
    Vendor("New Relic, Dynatrace", "NRAK- NRII- NRAA- dt0c01.", DOTTED, 24),
    Vendor("JSON Web Token", "eyJ", DOTTED, 20),
)

# Tokens whose mark is not at the start: name, keyword, pattern.
SHAPES = (
    ("Telegram", ":AA", r"(?<![0-9])[0-9]{6,12}:AA[\w-]{30,}"),
    ("Discord", ".", r"[MNO](?<![\w-].)[TDjz][\w-]{21,26}\.[\w-]{6}\.[\w-]{27,}"),
    ("Mailchimp", "-us", r"\b[0-9a-f]{32}-us[0-9]{1,2}\b"),
    ("Airtable", "pat", r"pat(?<!\wpat)\w{14}\.[0-9a-f]{64}"),
    ("Microsoft Entra", "Q~", r"[\w~.-]{3}[0-9]Q~[\w~.-]{30,}"),
)

_BY_PREFIX = {prefix: vendor for vendor in VENDORS for prefix in vendor.prefixes.split()}
_PREFIXES = Keywords(_BY_PREFIX)


def vendor_tokens(text: str, long_words: str) -> Iterator[Finding]:
    """`long_words` holds those words of the text that could be a token; most prefixes need no more look."""
    for prefix in _PREFIXES.found_in(long_words):
        vendor, mark = _BY_PREFIX[prefix], escape(prefix)
        # A short prefix also occurs inside ordinary words, as in "task-".
        boundary = f"(?<![{ALNUM}]{mark})" if len(prefix) < 6 and prefix != "ghp_" else ""
        for match in compiled(f"{mark}{boundary}([{vendor.alphabet}]{{{vendor.shortest},}})").finditer(text):
            body = match[1].rstrip(".")
            if not is_filler(body):
                yield match.start(), match.start(), match.start(1) + len(body)
    for _, keyword, pattern in SHAPES:
        if keyword in long_words and compiled("(?a)" + pattern).search(long_words):
            yield from ((m.start(), *m.span()) for m in compiled("(?a)" + pattern).finditer(text))
