"""Made-up secrets, generated at run time so that the repository holds none."""

import base64
import json
import random
import string
import uuid

ALNUM = string.ascii_letters + string.digits
HEX = "0123456789abcdef"


def draw(rng, alphabet, length):
    return "".join((rng or random.Random()).choices(alphabet, k=length))


def token(rng=None):
    """A vendor's token, which is found in any field, identifiers included."""
    return "ghp_" + draw(rng, ALNUM, 36)


def password(rng):
    """As a person would choose it. Only its place gives it away."""
    word = rng.choice(["Harbour", "otter", "Sunny", "v1olet", "Kx"])
    return word + rng.choice(["", "!", "_", "-", "@", "#", "$", "*", "."]) + draw(rng, ALNUM, 5) + draw(rng, "2345", 2)


def jwt(rng):
    parts = [
        json.dumps({"alg": "HS256"}).encode(),
        json.dumps({"sub": rng.random()}).encode(),
        rng.randbytes(32),
    ]
    return ".".join(base64.urlsafe_b64encode(part).decode().rstrip("=") for part in parts)


def key_lines(rng, kind="RSA PRIVATE KEY"):
    body = [base64.b64encode(rng.randbytes(size)).decode() for size in (48, 48, 48, 48, 10)]
    return [f"-----BEGIN {kind}-----", *body, f"-----END {kind}-----"]


def card(rng, issuer="4", length=16):
    start = issuer + draw(rng, string.digits, length - len(issuer) - 1)
    total = sum(sum(divmod(int(digit) * (2 - at % 2), 10)) for at, digit in enumerate(reversed(start)))
    return start + str(-total % 10)


def survives(secret, text):
    """Whether eight of its characters in a row are left."""
    return any(secret[at : at + 8] in text for at in range(max(1, len(secret) - 7)))


# One case a line: § is the secret and ⏎ a line break.
PASSWORD_PLACES = r"""
PGPASSWORD=§ psql -h db
MYSQL_ROOT_PASSWORD: §
      - POSTGRES_PASSWORD=§
spring.datasource.password=§
ENV ADMIN_PASSWORD §
set DB_PWD=§
$env:DB_PASSWORD = "§"
password = '§'
  adminPassword: "§"
{'user': 'a', 'passwd': '§'}
{"body": "{\"password\":\"§\"}"}
:password => "§",
password := "§"
password: str = "§"
const dbPass = `§`;
config["password"] = "§"
define('DB_PASSWORD', '§');
ds.setPassword("§");
os.getenv("DB_PASSWORD", "§")
connect(host="db", password="§")
PASSWORD=${DB_PASSWORD:-§}
- name: DB_PASSWORD⏎  value: §
{"name": "DB_PASSWORD", "value": "§"}
password: |⏎  §⏎
<add key="SmtpPassword" value="§" />
<property name="password">§</property>
<db user="a" password="§"/>
<wsse:Password Type="text">§</wsse:Password>
<key>Password</key><string>§</string>
**Password:** §
Password: `§`
| password | § |
machine api.example.com login ana password §
requirepass §
client_secret=§&grant_type=client_credentials
user=ana&password=§&next=/
mongodb+srv://ana:§@cluster.example.net/db
amqp://guest:§@mq:5672/
git clone https://ana:§@git.example.com/a.git
jdbc:mysql://db/shop?user=a&password=§
jdbc:oracle:thin:scott/§@db:1521/x
app:§@tcp(db:3306)/shop
db:5432:shop:app:§
Driver={SQL};Uid=sa;Pwd=§;Encrypt=yes
host=db user=app password=§ sslmode=require
mysqldump -u root -p'§' shop
mysql --password=§ shop
sshpass -p § ssh host
redis-cli -h cache -a § ping
docker login -u ci -p § registry.example.com
sqlcmd -S db -U sa -P §
ldapsearch -D cn=admin -w § -b dc=x
curl --user "ana:§" https://example.com
openssl pkcs12 -passin pass:§ -in a.p12
keytool -list -storepass §
htpasswd -bc users ana §
echo '§' | sudo -S reboot
echo "ana:§" | chpasswd
kubectl create secret generic db --from-literal=password=§
["--password", "§"]
ConvertTo-SecureString "§" -AsPlainText
CREATE USER ana IDENTIFIED BY '§';
ALTER ROLE ana WITH ENCRYPTED PASSWORD '§';
CREATE LOGIN ana WITH PASSWORD = N'§';
SET PASSWORD FOR 'ana'@'%' = '§';
requests.get(url, auth=("ana", "§"))
smtp.login("ana", "§")
My password is §.
The password for the staging database is §
the wifi password's §
I changed the password to § yesterday
Use the password § to get in
The password is: "§"
Log in with admin / §
creds: admin:§
§ is the root password
the passphrase was § I think
Das Passwort ist §
La contraseña es §
mot de passe : §
密码是§，别忘了
пароль: §
pw: §
user ana, pass §
"""

HEX_PLACES = r"""
Authorization: Token §
Proxy-Authorization: Basic §
{"Authorization": "Bearer §"}
curl -H 'x-auth-token: §' https://example.com
PRIVATE-TOKEN: §
Ocp-Apim-Subscription-Key: §
Set-Cookie: connect.sid=§; HttpOnly
Cookie: theme=dark; _app=§
curl -b "remember=§" https://example.com
https://example.com/a?key=§
https://example.com/a?sv=1&sig=§&se=2
https://example.com/a?X-Amz-Signature=§
https://example.com/cb?code=§&state=1
https://example.com/weather?appid=§
https://§@o1.ingest.example.io/5
https://x.example/?next=%2Fa%3Ftoken%3D§
https://hooks.slack.com/services/T01/B02/§
https://discord.com/api/webhooks/123456789/§
DD_API_KEY=§
ALGOLIA_ADMIN_KEY=§
SECRET_KEY_BASE=§
//registry.example.com/:_authToken=§
AccountName=a;AccountKey=§;EndpointSuffix=x
"apiKey": "§"
<apiKey>§</apiKey>
deploy --token §
my Datadog API key is §
Here is the token for the bot: §
use api key § for now
Twilio auth token §
"""

HARMLESS = r"""
Pass stdout=PIPE to capture it, or pass check=True.
pass force_zip64 to use the format
password = getpass.getpass()
password = request.form["password"]
self.password = password
connect(user=user, password=pw)
password: Optional[str] = None
password: z.string().min(8),
password: string;
token: ${{ secrets.GITHUB_TOKEN }}
api_key=settings.API_KEY
apiKey: process.env.API_KEY,
const token = await getToken();
secret = load_secret(name)
API_KEY=your-api-key-here
API_KEY=<your key>
OPENAI_API_KEY=sk-...
OPENAI_API_KEY=sk-xxxxxxxxxxxxxxxxxxxxxxxx
export TOKEN=$(cat token.txt)
password: "{{ vault_db_password }}"
password=********
DB_PASSWORD=⏎DB_HOST=db1.internal
password:⏎  minLength: 12
PASSWORD_MIN_LENGTH=12
POSTGRES_PASSWORD_FILE=/run/secrets/db
PWD=/data/app2
secretName: tls-cert-2024
"password": "Enter your password"
Authorization: Bearer $TOKEN
Authorization: Bearer <token>
Use Bearer authentication for it.
postgres://user:password@localhost/db
postgres://app:${DB_PASSWORD}@db/shop
http://localhost:3000/@ana
https://example.com:8443/users/ana@example.com
mysql -u root -p shop
docker run -p 8080:80 -u 1000:1000 app
docker login --password-stdin registry.example.com
The password is incorrect.
The password is at least 12 characters.
The password is hashed with bcrypt.
The password is in 1Password.
Passwords are stored in 1Password.
Store the password in 1Password.
The password was changed on 2024-05-01.
Error: invalid password: too short
The secret is patience.
The key is consistency.
The token is valid for 3600s.
The API key is read-only.
The secret is base64-encoded.
Login with OAuth2 and Auth0.
tests: 120 passed, pass: 118
token_type: bearer
tokenizer: cl100k_base
input_tokens: 123456
author: ana1987
key: user-profile-v2
pin numpy to 1.26.4
sk-learn-compatible-estimators are fine
npm_config_registry and hf_hub_download
ASIAPACIFICREGIONSALES
pod/checkout-7d9f8b6c5d-x2x4z restarted
test_parses_ISO8601_and_RFC3339_timestamps_v2
XMLHttpRequestUploadProgressEventHandlerV2
x86_64-unknown-linux-gnu/libQt5XcbQpa.so.5
numpy-2.1.0-cp312-cp312-manylinux_2_17_x86_64.whl
_ZN4llvm12SelectionDAG7getNodeEjRKNS_5SDLocE
ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789
arn:aws:iam::123456789012:role/ServiceRoleForECS2
at 1718099415123 the order 1234 5678 9012 3456 failed
The file starts with -----BEGIN RSA PRIVATE KEY----- as usual.
Write to ana@example.com or call +1 415 555 0132.
"""


def lines(block):
    return [line.replace("⏎", "\n") for line in block.strip("\n").split("\n")]


def secrets_in_places(rng):
    """Pairs of a text and the secret in it."""
    for places, make in ((PASSWORD_PLACES, password), (HEX_PLACES, lambda rng: draw(rng, HEX, 32))):
        for place in lines(places):
            secret = make(rng)
            yield place.replace("§", secret), secret
    for secret in (token(rng), jwt(rng), card(rng), draw(rng, ALNUM, 40), draw(rng, ALNUM + "+/", 64)):
        yield f"it printed {secret} and stopped", secret


def look_alikes(rng):
    """Text that holds no secret."""
    yield from lines(HARMLESS)
    yield f"commit {draw(rng, HEX, 40)} fixed it"
    yield f"https://example.com/acme/shop/commit/{draw(rng, HEX, 40)}"
    yield f"/var/lib/docker/overlay2/{draw(rng, HEX, 64)}/merged"
    yield f"session_id: {uuid.UUID(int=rng.getrandbits(128))}"
    yield f"cache_key={draw(rng, HEX, 32)}"
    yield f"integrity sha384-{base64.b64encode(rng.randbytes(48)).decode()}"
    yield f"example.com/mod v1.2.0 h1:{base64.b64encode(rng.randbytes(32)).decode()}"
    yield f"data:image/png;base64,{base64.b64encode(rng.randbytes(90)).decode()}"
    yield f"ssh-ed25519 {base64.b64encode(rng.randbytes(51)).decode()} ana@laptop"
    yield f"https://docs.google.com/document/d/{draw(rng, ALNUM, 44)}/edit"
    yield f"toolu_{draw(rng, ALNUM, 24)}"
    yield "\n".join(key_lines(rng, "CERTIFICATE"))


# Pieces from which property tests and the fuzzer build awkward text.
FRAGMENTS = (
    *(
        "password",
        "token",
        "api_key",
        "Cookie: ",
        "Bearer ",
        "://",
        "mysql",
        " -p",
        "curl -u ",
        " is ",
        "eyJ",
        "sk-",
    ),
    *(
        "=",
        ": ",
        '"',
        "'",
        "\\",
        "\\n",
        '\\"',
        "%3D",
        "%0A",
        "&quot;",
        "@",
        "\n",
        " ",
        "hunter22",
        "Zq8xK2vB9wXj",
    ),
    *(
        "[REDACTED]",
        "<private>",
        "</private>",
        "<",
        ">",
        "</",
        "memory-context",
        "system",
        "END MEMORY",
        "═══",
    ),
    *(
        "\x1b[31m",
        "\x1b]",
        "\x00",
        "\u200b",
        "\u202e",
        "\ud800",
        "İ",
        "Σ",
        "é",
        "ﬆ",
        "＜",
        "密码",
        "\U000e0041",
        "4111 ",
    ),
    *(f"-----{edge} PRIVATE KEY-----" for edge in ("BEGIN", "END")),
)
