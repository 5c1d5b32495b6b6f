"""Each rule of the tables has a string that must match and a near miss that must not."""

import random
import re

import pytest
from made_up import ALNUM, HEX, draw, password, survives

from wellkept.secrets.places import PLACES
from wellkept.secrets.scrubber import Scrubber
from wellkept.secrets.vendors import SHAPES, VENDORS

# Without the entropy rule, which would hide a rule that no longer works.
scrub = Scrubber().scrub_identifier


@pytest.mark.parametrize("vendor", VENDORS, ids=lambda vendor: vendor.name)
def test_vendor(vendor):
    rng = random.Random(0)
    alphabet = re.findall(f"[{vendor.alphabet}]", ALNUM)
    for prefix in vendor.prefixes.split():
        body = draw(rng, alphabet, vendor.shortest + 8)
        assert scrub(f"see {prefix}{body}.") == "see [REDACTED]."
        for near_miss in (prefix + body[:6], prefix + "x" * len(body)):
            assert scrub(near_miss) == near_miss


@pytest.mark.parametrize("name", [name for name, _, _ in SHAPES])
def test_shape(name):
    rng = random.Random(0)
    start, end = {
        "Telegram": ("123456789:AA", draw(rng, ALNUM, 33)),
        "Discord": (f"MT{draw(rng, ALNUM, 22)}.{draw(rng, ALNUM, 6)}.", draw(rng, ALNUM, 27)),
        "Mailchimp": (draw(rng, HEX, 32), "-us14"),
        "Airtable": (f"pat{draw(rng, ALNUM, 14)}.", draw(rng, HEX, 64)),
        "Microsoft Entra": ("abc8Q~", draw(rng, ALNUM, 34)),
    }[name]
    assert scrub(start + end) == "[REDACTED]"
    assert scrub(start + end[:2]) == start + end[:2]


# § is a password and ¤ a hexadecimal token. The near miss has a variable in their place.
EXAMPLES = {
    "password in a URL": "ftp://ana:§@host",
    "token as a URL's user": "https://¤@host",
    "webhook": "https://hooks.slack.com/services/¤",
    "authorization header": "Authorization: Custom ¤",
    "bearer token": "sent Bearer ¤",
    "MySQL": "mysql -p§",
    "registries, MongoDB, sshpass": "podman login -p §",
    "SQL Server, zip, MQTT": "unzip -P § a.zip",
    "Redis": "redis-cli -a §",
    "LDAP, keychain": "ldapadd -w §",
    "OpenSSL": "openssl rsa -passin pass:§",
    "user and password": "curl -u ana:§",
    "user and key": "curl -u ¤: host",
    "htpasswd": "htpasswd -b file ana §",
    "piped password": "echo § | sudo -S ls",
    "value for a secret store": "gh secret set DEPLOY --body §",
    "last argument for a secret store": "doppler secrets set MAIL §",
    "Pulumi": "pulumi config set admin § --secret",
    "Vault": "vault kv put kv/shop admin=§",
    "Vault's login": "vault login §",
    "kubectl": "kubectl create secret generic db --from-literal=admin=§",
    "Parameter Store": "aws ssm put-parameter --type SecureString --value §",
    "Oracle's tools": "sqlplus ana/§@db",
    "Oracle's connect": "connect ana/§@db",
    "account made by a command": "rabbitmqctl add_user ana §",
    "last argument of a call": "keyring.set_password('shop', 'ana', '§')",
    "Parameter Store's text": "/shop/db\tSecureString\t§\t1",
    "Bicep": "@secure()\nparam admin string = '§'",
    "Terraform's state": '"type": "random_password", "result": "§"',
    "SQL": "identified by '§'",
    "Oracle": "create user ana identified by §",
    "login call": "ftp.login('ana', '§')",
    "login in prose": "sign in as ana / §",
    "MySQL's SET PASSWORD": "SET PASSWORD FOR ana = '§'",
    "Oracle address": "jdbc:oracle:thin:ana/§@db",
    "PowerShell": "ConvertTo-SecureString '§'",
    "curl's cookies": "curl -b a=¤",
    "URL parameter": "/cb?code=¤",
    "password hash": "$2b$12$¤¤",
}


@pytest.mark.parametrize("name", [place.name for place in PLACES])
def test_place(name):
    rng = random.Random(0)
    secret = password(rng) if "§" in EXAMPLES[name] else draw(rng, HEX, 32)
    assert not survives(secret, scrub(re.sub("[§¤]", secret, EXAMPLES[name])))
    near_miss = re.sub("[§¤]", "${VALUE}", EXAMPLES[name])
    assert scrub(near_miss) == near_miss
