"""Secrets as coding agents meet them: in files, diffs, plans, tables, commands and what commands print.

One form a line: § is the secret, ⏎ a line break and ⇥ a tab.
"""
# ruff: noqa: E501

import made_up
from made_up import ALNUM, HEX, draw

WORDS = ("harbour", "otter", "maple", "violet", "falcon", "winter", "copper", "lantern", "meadow", "tiger")
STYLES = {
    "random": lambda rng: draw(rng, ALNUM, rng.randint(10, 20)) + draw(rng, "23456789", 1),
    "hexadecimal": lambda rng: draw(rng, HEX, 32),
    "word and year": lambda rng: rng.choice(WORDS).title() + str(rng.randint(1990, 2030)) + rng.choice(["", "!"]),
    "words": lambda rng: "-".join(rng.sample(WORDS, 3)),
    "symbols": lambda rng: "".join(draw(rng, ALNUM, 4) + rng.choice("!@#%^*+_") for _ in range(2)) + draw(rng, HEX, 3),
}

# Files, which are also seen under each of the prefixes.
FILES = r"""
env:⏎  - name: DB_PASSWORD⏎    value: §⏎  - name: DB_HOST⏎    value: db
env:⏎  - name: "SMTP_PASSWORD"⏎    value: "§"
env:⏎  - value: §⏎    name: REDIS_PASSWORD
- key: API_SECRET⏎  scope: RUN_TIME⏎  value: §
- name: adminPassword⏎  type: string⏎  default: §
password: |⏎  §⏎user: app
client_secret: >-⏎  §⏎scope: read
db_password:⏎  §⏎db_host: db
db_password:⏎  value: §
{⏎  "name": "DB_PASSWORD",⏎  "value": "§"⏎}
{⏎  "Name": "/prod/db/password",⏎  "Type": "SecureString",⏎  "Value": "§",⏎  "Version": 3⏎}
{⏎  "Name": "/prod/stripe",⏎  "Type": "SecureString",⏎  "Value": "§"⏎}
{⏎  "ParameterKey": "DBPassword",⏎  "ParameterValue": "§"⏎}
"adminPassword": {⏎  "type": "securestring",⏎  "defaultValue": "§"⏎}
{⏎  "key": "client_secret",⏎  "value": "§",⏎  "enabled": true⏎}
{⏎  "name": "DB_PASSWORD",⏎  "slotSetting": false,⏎  "value": "§"⏎}
Parameters:⏎  DBPassword:⏎    Type: String⏎    NoEcho: true⏎    Default: §
<property>⏎  <name>javax.jdo.option.ConnectionPassword</name>⏎  <value>§</value>⏎</property>
<key>APISecret</key>⏎<string>§</string>
<password>⏎  §⏎</password>
<setting name="SmtpPassword" serializeAs="String">⏎  <value>§</value>⏎</setting>
const DB_PASSWORD =⏎  "§";
API_SECRET = (⏎    "§"⏎)
password = os.environ.get(⏎    "DB_PASSWORD",⏎    "§",⏎)
mysql -h db \⏎  -u root \⏎  -p§ shop
docker login \⏎  --username ci \⏎  --password \⏎  §
machine git.example.com⏎  login ana⏎  password §
variable "db_password" {⏎  default = "§"⏎}
variable "db_password" {⏎  description = "The master password"⏎  type        = string⏎  sensitive   = true⏎  default     = "§"⏎}
variable "grafana_admin" {⏎  type      = string⏎  default   = "§"⏎  sensitive = true⏎}
output "admin_password" {⏎  value = "§"⏎}
resource "aws_ssm_parameter" "db" {⏎  name  = "/prod/db/password"⏎  type  = "SecureString"⏎  value = "§"⏎}
resource "aws_secretsmanager_secret_version" "db" {⏎  secret_id     = aws_secretsmanager_secret.db.id⏎  secret_string = "§"⏎}
resource "azurerm_key_vault_secret" "db" {⏎  name         = "db"⏎  value        = "§"⏎  key_vault_id = azurerm_key_vault.main.id⏎}
resource "github_actions_secret" "deploy" {⏎  secret_name     = "DEPLOY"⏎  plaintext_value = "§"⏎}
set {⏎  name  = "auth.rootPassword"⏎  value = "§"⏎}
set_sensitive {⏎  name  = "auth.root"⏎  value = "§"⏎}
identifier                          = "shop"⏎password                            = "§"
apiVersion: v1⏎kind: Secret⏎metadata:⏎  name: db⏎stringData:⏎  host: db.internal⏎  admin: §
kind: Secret⏎stringData:⏎  SMTP: "§"⏎type: Opaque
apiVersion: v1⏎data:⏎  dsn: §⏎kind: Secret⏎metadata:⏎  name: db
apiVersion: v1⏎kind: Secret⏎metadata:⏎  name: db⏎type: Opaque⏎data:⏎  root: §
{⏎  "apiVersion": "v1",⏎  "data": {⏎    "admin": "§"⏎  },⏎  "kind": "Secret"⏎}
args:⏎  - --password⏎  - §
args:⏎  - "--db-password"⏎  - "§"⏎  - "--verbose"
command:⏎  - redis-server⏎  - --requirepass⏎  - §
command:⏎- mysql⏎- -uroot⏎- -p§
command:⏎  - redis-cli⏎  - -a⏎  - §⏎  - ping
args:⏎  - --client-secret=§
secretGenerator:⏎- name: db⏎  literals:⏎  - password=§
subprocess.run([⏎    "mysqldump",⏎    "-u", "root",⏎    "-p§",⏎])
"Cmd": [⏎    "redis-server",⏎    "--requirepass",⏎    "§"⏎],
const secret =⏎  process.env.SESSION_SECRET ||⏎  '§';
username,password⏎ana,§
id,email,password,role⏎1,ana@example.com,Xy7kq2mz,admin⏎2,bo@example.com,§,user
name,url,username,password,note⏎shop,https://shop.example.com,ana,§,
"User name","Password","Console login URL"⏎"ana","§","https://example.com/console"
host;user;passwd⏎db1;root;§
user⇥password⇥host⏎ana⇥§⇥db
Access key ID,Secret access key⏎deploy,§
service,api_key,owner⏎"Maps, legacy",§,ana
| user | password |⏎| --- | --- |⏎| ana | § |
| Environment | Login | Password | Notes |⏎|:--|:--|:--|:--|⏎| dev | a | n/a | none |⏎| staging | admin | `§` | rotate |
Service | Client secret⏎--- | ---⏎billing | §
| Variable | Description | Value |⏎|---|---|---|⏎| `DB_PASSWORD` | For the app | `§` |
"""
PREFIXES = {
    "none": lambda number: "",
    "added": lambda number: "+",
    "removed": lambda number: "-",
    "grep -n": lambda number: f"{number}{':' if number % 3 else '-'}",
    "grep -rn": lambda number: "deploy/app-v2.yaml{0}{1}{0}".format(":" if number % 3 else "-", number),
    "cat -n": lambda number: f"{number:6}\t",
    "an agent's reader": lambda number: f"{number:6}→",
    "bat": lambda number: f"{number:4} │ ",
    "comment": lambda number: "# ",
    "quoted": lambda number: "> ",
    "compose logs": lambda number: "web-1  | ",
    "CI log": lambda number: f"2026-03-01T10:15:{number:02}.1234567Z ",
}

OTHERS = r"""
   - name: DB_PASSWORD⏎-    value: old⏎+    value: §
   - name: DB_PASSWORD⏎-    value: §⏎+    valueFrom:
 variable "db_password" {⏎   type = string⏎-  default = "Xy7kq2mz"⏎+  default = "§"⏎ }
k8s/app.yaml:        - name: DB_PASSWORD⏎k8s/app.yaml-          value: §
      + password                              = "§"
      ~ password = "Xy7kq2mz" -> "§"
      ~ master_password = "§" -> (sensitive value)
      - admin_password = "§" -> null
      + environment {⏎          + name  = "DB_PASSWORD"⏎          + value = "§"⏎        }
      ~ {⏎            name  = "API_SECRET"⏎          ~ value = "Xy7kq2mz" -> "§"⏎        }
Changes to Outputs:⏎  + db_password = "§"
Outputs:⏎⏎db_password = "§"⏎db_port = 5432
{⏎  "db_password": {⏎    "sensitive": true,⏎    "type": "string",⏎    "value": "§"⏎  }⏎}
{"admin":{"sensitive":true,"type":"string","value":"§"}}
variable "api_secret" { default = "§" }
terraform apply -var 'db_password=§'
terraform plan -var="admin_password=§" -out plan
export TF_VAR_db_password=§
pulumi config set --secret dbAdmin §
pulumi config set dbPassword § --secret
env: [{name: DB_PASSWORD, value: §}]
- {name: DB_PASSWORD, value: "§"}
- { value: §, name: DB_PASSWORD }
auth: {username: app, password: §}
stringData: {admin: §, host: db}
args: ["--password", "§"]
args: [--db-password, §, --verbose]
command: ["redis-server", "--requirepass", "§"]
test: ["CMD", "mysqladmin", "ping", "-h", "localhost", "-p§"]
test: ["CMD", "redis-cli", "-a", "§", "ping"]
kubectl create secret generic db --from-literal=admin=§
kubectl create secret generic db --from-literal=user=app --from-literal root='§'
kubectl create secret docker-registry hub --docker-username=ci --docker-password=§
kubectl patch secret db -p '{"stringData":{"admin":"§"}}'
kubectl set env deploy/app DB_PASSWORD=§
helm install db bitnami/postgresql --set auth.postgresPassword=§,auth.database=shop
    Environment:⏎      DB_PASSWORD:                                §⏎      DB_HOST:  db
aws ssm put-parameter --name /prod/db/password --value § --type SecureString
aws ssm put-parameter --name /prod/stripe --type SecureString --value "§"
aws ssm put-parameter \⏎  --name "/prod/mail" \⏎  --value '§' \⏎  --type SecureString
aws secretsmanager create-secret --name prod/db --secret-string §
aws secretsmanager put-secret-value --secret-id prod/db --secret-string '§'
{"ARN": "arn:aws:secretsmanager:eu-west-1:1:secret:db", "SecretString": "§"}
aws cloudformation deploy --parameters ParameterKey=DBPassword,ParameterValue=§
aws rds modify-db-instance --master-user-password §
aws configure set aws_secret_access_key §
gh secret set DEPLOY --body §
gh secret set NPM_TOKEN -b "§" --repo acme/shop
gh secret set DEPLOY -b"§"
echo "§" | gh secret set DEPLOY
gh secret set DEPLOY <<< '§'
glab variable set DB_PASSWORD §
az keyvault secret set --vault-name shop --name db --value §
az keyvault secret set --value "§" -n db --vault-name shop
{⏎  "id": "https://shop.vault.azure.net/secrets/db/1",⏎  "name": "db",⏎  "tags": {},⏎  "value": "§"⏎}
az sql server create -n shop -u admin -p §
az ad sp credential reset --id app --password §
echo -n "§" | gcloud secrets create db --data-file=-
printf '%s' '§' | docker secret create db -
printf "§" | npx wrangler secret put MAIL
echo § | vercel env add DB_PASSWORD production
vault kv put secret/shop admin=§
vault login §
fly secrets set MAIL=§ --app shop
heroku config:set DB_PASSWORD=§
netlify env:set API_SECRET §
dotnet user-secrets set "Mail:Login" "§"
doppler secrets set MAIL §
npm config set //registry.example.com/:_authToken §
git config --global sendemail.smtpPass §
setx DB_PASSWORD §
redis-cli CONFIG SET requirepass §
["mysql", "-u", "root", "-p§", "shop"]
['mysqldump', '-uroot', '-p§']
["sshpass", "-p", "§", "ssh", "host"]
["docker", "login", "-u", "ci", "-p", "§"]
["curl", "-u", "ana:§", "https://example.com"]
["sqlcmd","-S","db","-U","sa","-P","§"]
["gh", "secret", "set", "DEPLOY", "--body", "§"]
["keytool", "-list", "-storepass", "§"]
["ldapsearch", "-D", "cn=admin", "-w", "§"]
["sqlplus", "scott/§@db"]
spawn('mysql', ['-h', host, '-p§'])
exec.Command("redis-cli", "-a", "§", "ping")
Command '['mysql', '-uroot', '-p§', 'shop']' returned non-zero exit status 1.
execve("/usr/bin/mysql", ["mysql", "-p§"], 0x7ffd) = 0
const password = process.env.DB_PASSWORD || '§';
const s = process.env.JWT_SECRET ?? "§"
sign(user, process.env["JWT_SECRET"] || `§`)
password: env.DB_PASS || '§',
const db = import.meta.env.VITE_API_KEY || '§'
os.environ.get("DB_PASSWORD") or "§"
os.getenv("SECRET_KEY", default="§")
SECRET_KEY = config("SECRET_KEY", cast=str, default="§")
ENV["DB_PASSWORD"] || "§"
ENV.fetch("DB_PASSWORD") { "§" }
ENV["SMTP_PASSWORD"] ||= "§"
getenv('DB_PASSWORD') ?: '§'
'password' => env('DB_PASSWORD', '§'),
System.getenv("DB_PASSWORD") ?: "§"
env::var("DB_PASSWORD").unwrap_or("§".to_string())
env::var("DB_PASSWORD").unwrap_or_else(|_| "§".into())
Optional.ofNullable(System.getenv("DB_PASSWORD")).orElse("§")
Deno.env.get("API_SECRET") ?? "§"
password: ${DB_PASSWORD:§}
: "${DB_PASSWORD:=§}"
{{ .Values.dbPassword | default "§" }}
{{ lookup('env', 'DB_PASSWORD') | default('§', true) }}
${{ secrets.DB_PASSWORD || '§' }}
parser.add_argument("--password", default="§")
db_password: str = Field(default="§")
DB_PASSWORD: z.string().default("§"),
flag.String("password", "§", "for the database")
 id | username | password ⏎----+----------+----------⏎  1 | ana      | §⏎(1 row)
+------+----------+⏎| user | password |⏎+------+----------+⏎| ana  | § |⏎+------+----------+
┌──────┬──────────┐⏎│ user │ password │⏎├──────┼──────────┤⏎│ ana  │ § │⏎└──────┴──────────┘
USER    HOST     PASSWORD⏎ana     db1      §
Key         Value⏎---         -----⏎password    §⏎username    app
INSERT INTO users (name, password) VALUES ('ana', '§');
INSERT INTO users (id, password, role) VALUES⏎  (1, 'Xy7kq2mz', 'admin'),⏎  (2, '§', 'user');
sqlplus scott/§@db
sqlplus -S system/§@//db:1521/XE @report.sql
sqlplus sys/§ as sysdba
sqlplus 'app/"§"@db'
expdp system/§@db schemas=shop
rman target sys/§@db
sqlldr userid=app/§@db control=a.ctl
SQL> connect scott/§@db
cx_Oracle.connect("scott/§@db:1521/XE")
$ echo $DB_PASSWORD⏎§⏎$ ls
ana@laptop:~/shop$ printenv SMTP_PASSWORD⏎§
❯ gh auth token⏎§
PS C:\shop> $env:DB_PASSWORD⏎§
>>> os.environ["DB_PASSWORD"]⏎'§'
  - name: Create user⏎    community.postgresql.postgresql_user:⏎      name: app⏎      password: "§"
    environmentVariables:⏎      - variable: SMTP_PASSWORD⏎        value: §
"containerDefinitions": [{"environment": [{"value": "§", "name": "RABBIT_PASSWORD"}]}]
OptionSettings:⏎  - Namespace: aws:elasticbeanstalk:application:environment⏎    OptionName: DB_PASSWORD⏎    Value: §
{"op": "replace", "path": "/data/password", "value": "§"}
[[env]]⏎name = "JWT_SECRET"⏎value = "§"
@@ -4,3 +4,3 @@⏎ [database]⏎-password = changeme⏎+password = §
<         - name: API_SECRET⏎<           value: §
3f9a2c1d (Ana Silva 2026-01-02 10:11:12 +0000 14)   - name: DB_PASSWORD⏎3f9a2c1d (Ana Silva 2026-01-02 10:11:12 +0000 15)     value: §
  14 |   - name: DB_PASSWORD⏎> 15 |     value: §
00014| - name: DB_PASSWORD⏎00015|   value: §
L14: - name: DB_PASSWORD⏎L15:   value: §
Dockerfile.prod-7-  - name: DB_PASSWORD⏎Dockerfile.prod:8:    value: §
param adminPassword string = '§'
@secure()⏎param sqlAdmin string = '§'
locals {⏎  passwords = {⏎    reporting = "§"⏎  }⏎}
resource "kubernetes_secret" "db" {⏎  data = {⏎    admin = "§"⏎  }⏎}
variable "redis_auth" {⏎  type    = string⏎  default = "§"⏎}
  # random_password.db:⏎resource "random_password" "db" {⏎    length = 16⏎    result = "§"⏎}
db_password = <<EOT⏎§⏎EOT
secrets:⏎  mail: §⏎replicas: 2
new ssm.StringParameter(this, 'P', { parameterName: '/db/password', stringValue: '§' })
SecretValue.unsafePlainText('§')
ssm.put_parameter(Name="/prod/db/password", Value="§", Type="SecureString")
client.set_secret("db-admin", "§")
keyring.set_password("shop", "ana", "§")
os.environ.setdefault("DJANGO_SECRET_KEY", "§")
monkeypatch.setenv("SMTP_PASSWORD", "§")
const { DB_PASSWORD = '§' } = process.env
const pw = process.env.PGPASSWORD ? process.env.PGPASSWORD : '§'
@Value("${mail.password:§}")
password: <%= ENV.fetch("DB_PASSWORD", "§") %>
cmp.Or(os.Getenv("DB_PASSWORD"), "§")
Environment.GetEnvironmentVariable("SQL_PASSWORD") ?? "§";
await page.fill('#password', '§');
await page.getByLabel('Password').fill('§');
DriverManager.getConnection(url, "app", "§");
CMD ["mongosh", "-u", "root", "-p", "§"]
new ProcessBuilder("mysql", "-uroot", "-p§").start();
Command::new("sshpass").arg("-p").arg("§")
<string>--password</string>⏎<string>§</string>
args = ["-y", "server", "--api-key", "§"]
"args": [⏎  "run",⏎  "-e",⏎  "DB_PASSWORD=§",⏎  "db"⏎]
rabbitmqctl add_user app §
net user ana § /add
mc alias set local http://localhost:9000 minio §
az webapp config appsettings set -n shop --settings DB_PASSWORD=§
Set-AzKeyVaultSecret -VaultName shop -Name db -SecretValue (ConvertTo-SecureString '§' -AsPlainText)
aws ssm put-parameter --value § --name /shop/mail --overwrite --type=SecureString
gh secret set MAIL --env production --body="§"
supabase secrets set --project-ref abc MAIL_LOGIN=§
eas secret:create --name MAIL --value §
impdp "app/§@db" directory=dump
sqlcl app/§@localhost:1521/FREE
conn hr/§@orcl
email, password, team⏎ana@example.com, §, sales
Login,Passwort⏎ana,§
| **Account** | **Temporary password** |⏎|---|---|⏎| ana | **§** |
| Account | Password (staging) |⏎|---|---|⏎| ana | § |
||User||Password||⏎|ana|§|
id|name|password⏎1|ana|§
<tr><td>Password</td><td>§</td></tr>
*************************** 1. row ***************************⏎    user: ana⏎password: §
COPY users (id, name, password) FROM stdin;⏎1⇥ana⇥§⏎\.
UPDATE users SET password = crypt('§', gen_salt('bf')) WHERE id = 1;
root@db:/# cat /run/secrets/db_root⏎§
diff --git a/chart/values.yaml b/chart/values.yaml⏎@@ -20,4 +20,6 @@ extraEnv:⏎   - name: LOG_LEVEL⏎     value: debug⏎+  - name: MINIO_ROOT_PASSWORD⏎+    value: '§'
./overlays/prod/patch.yml-31-            - name: KEYCLOAK_ADMIN_PASSWORD⏎./overlays/prod/patch.yml:32:              value: §
    41⇥        {⏎    42⇥          "name": "OAUTH_CLIENT_SECRET",⏎    43⇥          "value": "§"⏎    44⇥        },
- name: GF_SECURITY_ADMIN_PASSWORD⏎  # rotate monthly⏎  value: §
- name: LDAP_BIND_PASSWORD⏎  value: >-⏎    §
- name: SMTP_PASSWORD # from IT⏎  value: §
variable "vsphere_password" {⏎  type = string⏎⏎  validation {⏎    condition = length(var.vsphere_password) > 8⏎  }⏎⏎  default = "§"⏎}
variable "cloudflare_api_token" {⏎⇥default = "§"⏎}
variable db_pass {⏎  default = "§"⏎}
  ~ resource "aws_db_instance" "main" {⏎      ~ password                              = "§" -> "Xy7kq2mz" # forces replacement
      + variables = {⏎          + "DATABASE_PASSWORD" = "§"⏎        }
"outputs": {⏎    "rds_master": {⏎      "value": "§",⏎      "type": "string",⏎      "sensitive": true⏎    }⏎  }
"variables":{"db_password":{"value":"§"},"region":{"value":"eu"}}
apiVersion: v1⏎kind: Secret⏎metadata:⏎  name: mail⏎  labels:⏎    app: mail⏎stringData:⏎  # the relay⏎  relay.login: '§'
kind: Secret⏎stringData:⏎  htpass: |⏎    §
items:⏎- apiVersion: v1⏎  data:⏎    root: §⏎  kind: Secret⏎  metadata:⏎    name: db
{"apiVersion":"v1","kind":"Secret","metadata":{"annotations":{},"name":"db"},"stringData":{"root":"§"},"type":"Opaque"}
env: [ { name: "PG_PASSWORD", value: "§" }, { name: "TZ", value: "UTC" } ]
args: ['-c', 'mysqladmin ping -uroot -p§']
command: [ "mongosh", "--username", "root", "--password", "§" ]
        args:⏎        - "-u"⏎        - "admin"⏎        - "--admin-password"⏎        - '§'
    Args:⏎      --requirepass⏎      §
command: >⏎  redis-server⏎  --requirepass §
aws --profile prod ssm put-parameter --name '/app/RDS_PASSWORD' --value='§' --overwrite
aws ssm put-parameter --cli-input-json '{"Name":"/app/db","Value":"§","Type":"SecureString"}'
PARAMETERS⇥arn:aws:ssm:eu-west-1:1:parameter/app/db⇥text⇥/app/db⇥SecureString⇥§⇥1
gh secret set --repo acme/shop SIGNING --body '§'
gh secret set SIGNING \⏎  --org acme \⏎  --body "§"
az keyvault secret set --vault-name $KV --name "Sql--Admin" --value '§' --output none
subprocess.check_call(("mysql", "--user=root", "--password=§"))
await execa('docker', ['login', '--username', user, '--password', '§'])
cmd := []string{"mysqldump", "-h", "db", "-p§"}
%w[mysql -uroot -p§ shop]
@("sqlcmd", "-U", "sa", "-P", "§")
secret: process.env.NEXTAUTH_SECRET ?? '§',
const key = (process.env.ENCRYPTION_KEY as string) || "§";
password: config.get('db.password') || '§'
const adminPass = env.ADMIN_PASS?.trim() || '§'
$pass = $_ENV['DB_PASSWORD'] ?? '§';
System.get_env("DB_PASSWORD") || "§"
"url","username","password","httpRealm"⏎"https://a.example","ana","§",
first_name,last_name,initial_password⏎Ana,Silva,§
folder,favorite,type,name,login_uri,login_username,login_password,login_totp⏎,,login,Shop,https://a.example,ana,§,
| Service | URL | User | Pass |⏎|---|---|---|---|⏎| Grafana | http://localhost:3000 | admin | § |
| Role | Email | Default Password |⏎| :---: | :---: | :---: |⏎| Admin | a@example.com | § (change it) |
| Service | Credentials |⏎|---|---|⏎| MinIO | minio / § |
sqlplus -s -L app_owner/§@"(DESCRIPTION=(ADDRESS=(HOST=db)))"
echo exit | sqlplus64 system/§@XE
"""

# A command, then ⟹ and what it printed.
OUTPUTS = r"""
echo $DB_PASSWORD ⟹ §
echo "${API_SECRET}" ⟹ §⏎
echo "db: $PGPASSWORD" ⟹ db: §
echo $DB_USER $DB_PASSWORD ⟹ app §
printf '%s\n' "$SMTP_PASS" ⟹ §
source .env && echo $JWT_SECRET ⟹ §
printenv DB_PASSWORD ⟹ §
printenv DB_HOST DB_PASSWORD ⟹ db⏎§
docker exec db printenv MYSQL_ROOT_PASSWORD ⟹ §
kubectl exec app -- sh -c 'echo $REDIS_PASSWORD' ⟹ §
echo $env:DB_PASSWORD ⟹ §
echo %DB_PASSWORD% ⟹ §
gh auth token ⟹ §
gcloud auth print-access-token ⟹ §
gcloud secrets versions access latest --secret=db ⟹ §
aws ssm get-parameter --name /prod/db --with-decryption --query Parameter.Value --output text ⟹ §
aws ssm get-parameter --name /prod/db/password --query Parameter.Value ⟹ "§"
aws ssm get-parameter --name /prod/db --with-decryption ⟹ {⏎  "Parameter": {⏎    "Name": "/prod/db",⏎    "Value": "§"⏎  }⏎}
aws secretsmanager get-secret-value --secret-id db --query SecretString --output text ⟹ §
aws secretsmanager get-secret-value --secret-id db --query SecretString --output text ⟹ {"admin":"§"}
aws ecr get-login-password ⟹ §
aws configure get aws_secret_access_key ⟹ §
az keyvault secret show --vault-name shop -n db --query value -o tsv ⟹ §
kubectl get secret db -o jsonpath='{.data.admin}' | base64 -d ⟹ §
kubectl -n argocd get secret argocd-initial-admin-secret -o jsonpath="{.data.password}" | base64 --decode; echo ⟹ §
kubectl get secret db -o jsonpath='{.data}' ⟹ {"admin":"§"}
terraform output -raw db_password ⟹ §
terraform output admin_password ⟹ "§"
vault kv get -field=admin secret/shop ⟹ §
op read op://shop/db/admin ⟹ §
pass show shop/db ⟹ §⏎user: app
security find-generic-password -s shop -w ⟹ §
heroku config:get DB_PASSWORD ⟹ §
doppler secrets get MAIL --plain ⟹ §
cat /run/secrets/db ⟹ §
cat ~/.vault-token ⟹ §
sudo cat /var/lib/jenkins/secrets/initialAdminPassword ⟹ §
grep DB_PASSWORD .env | cut -d= -f2 ⟹ §
jq -r .db.password config.json ⟹ §
python -c "import os; print(os.environ['DB_PASSWORD'])" ⟹ §
node -p process.env.API_SECRET ⟹ §
redis-cli config get requirepass ⟹ 1) "requirepass"⏎2) "§"
env | grep -i DB_PASSWORD | cut -d= -f2- ⟹ §
docker compose exec -T db bash -c 'echo "$POSTGRES_PASSWORD"' ⟹ §
oc whoami -t ⟹ §
az acr credential show -n shop --query "passwords[0].value" -o tsv ⟹ §
kubectl get secret grafana -o json | jq -r '.data["admin-user"]' | base64 -d ⟹ §
sops -d --extract '["db"]["password"]' secrets.yaml ⟹ §
pulumi stack output dbPassword --show-secrets ⟹ §
git config --get github.token ⟹ §
Get-Content .\db_password.txt ⟹ §
awk -F= '/DB_PASSWORD/ {print $2}' .env ⟹ §
PW=$(aws ssm get-parameter --name /db --with-decryption --output text); echo $PW ⟹ §
psql -Atc "select password from users limit 1" ⟹ §
vault kv get secret/shop ⟹ ==== Data ====⏎Key      Value⏎---      -----⏎admin    §
echo "PASSWORD is [$ADMIN_PASSWORD]" ⟹ PASSWORD is [§]
echo "The value for the database is currently $DB_PASSWORD here" ⟹ The value for the database is currently § here
ssh prod 'printenv SECRET_KEY' ⟹ §
gh auth token --hostname git.example.com 2>/dev/null ⟹ §
aws ssm get-parameters --names /a/db --with-decryption --query "Parameters[*].Value" ⟹ [⏎    "§"⏎]
aws ssm get-parameter --name /a/db --with-decryption --output text ⟹ PARAMETER⇥arn:x⇥text⇥2026-01-02⇥/a/db⇥SecureString⇥§⇥1
kubectl get secret -n db pg -o go-template='{{.data.root | base64decode}}' ⟹ §
kubectl get secrets/pg --template={{.data.root}} | base64 -D && echo ⟹ §
echo $(kubectl get secret pg -o jsonpath="{.data.root}" | base64 -d) ⟹ §
kubectl get secret pg -o yaml | grep root: | awk '{print $2}' | base64 -d ⟹ §
fly ssh console -C "printenv DATABASE_PASSWORD" ⟹ Connecting to the machine... complete⏎§
terraform -chdir=infra output -json db_password ⟹ "§"
"""

HARMLESS = r"""
- name: DB_PASSWORD⏎  valueFrom:⏎    secretKeyRef:⏎      name: db-v2⏎      key: password
- name: DB_PASSWORD⏎  value: ${DB_PASSWORD}⏎- name: DB_HOST⏎  value: db1.internal
- name: DB_PASSWORD⏎- name: REGION⏎  value: eu-west-1
- name: REGION⏎  value: eu-west-1⏎- name: DB_PASSWORD⏎  valueFrom: {}
- value: eu-west-1⏎  name: REGION⏎- name: DB_PASSWORD
+- name: PASSWORD_MIN_LENGTH⏎+  value: "12"
12:password:⏎13:  minLength: 12
+DB_PASSWORD=⏎+DB_HOST=db1.internal
[{"name": "DB_PASSWORD"}, {"name": "REGION", "value": "eu-west-1"}]
variable "db_password" {⏎  type      = string⏎  sensitive = true⏎}⏎variable "region" {⏎  default = "eu-west-1"⏎}
variable "db_password" {⏎  default = null⏎}
output "db_password" {⏎  value     = random_password.db.result⏎  sensitive = true⏎}
      + password = (sensitive value)
      + password = (known after apply)
db_password = <sensitive>
      ~ instance_type = "t3.micro" -> "t3.small"
{"Name": "/prod/region", "Type": "String", "Value": "eu-west-1"}
kind: ConfigMap⏎data:⏎  region: eu-west-1
kind: ConfigMap⏎data:⏎  region: eu-west-1⏎---⏎kind: Secret⏎metadata:⏎  name: db-v2
kind: Secret⏎stringData:⏎  admin: {{ .Values.admin }}⏎type: kubernetes.io/basic-auth
args:⏎  - --password-file⏎  - /etc/db/pw1
args: ["--port", "8080", "--password-stdin"]
["mysql", "-u", "root", "-p", "shop"]
["docker", "run", "-p", "8080:80", "app"]
["mkdir", "-p", "build/x86_64"]
aws ssm put-parameter --name /prod/region --value eu-west-1 --type String
aws ssm put-parameter --name /prod/db/password --value "$DB_PASSWORD" --type SecureString
aws secretsmanager create-secret --name db-v2 --secret-string file://db.json
gh secret set DEPLOY_V2 < key.pem
gh secret set DEPLOY_V2 --repo acme/shop2
gh variable set REGION --body eu-west-1
Run gh secret set DEPLOY before the release.
az keyvault secret set --vault-name shop2 --name db --file db.txt
const port = process.env.PORT || '3000';
const secret = process.env.JWT_SECRET || '';
const label = user.password || 'not set';
const kind = token || 'anonymous';
password: ${DB_PASSWORD:?missing}
user,password_changed,role⏎ana,2026-01-02,admin2
user,password⏎⏎version,1.2.3-rc1
| Field | Type | Description |⏎|---|---|---|⏎| password | string | At least 12 characters |
| Provider | API key | Price |⏎|---|---|---|⏎| Maps | required | $5 |⏎| Mail | Not needed | $0 |
| Key | Action |⏎|---|---|⏎| Ctrl+F12 | Opens the outline |
| Token | Colour |⏎|---|---|⏎| blue-500 | #3b82f6 |
| Test | Pass | Fail |⏎|---|---|---|⏎| unit | 1204 | 0 |
| Secret | Used by |⏎|---|---|⏎| `NPM_TOKEN` | release.yml |⏎| `DEPLOY_HOOK` | deploy.yml |
def connect(⏎    host, user, password,⏎    port, timeout, retries2,⏎):
INSERT INTO users (name, password) VALUES ($1, $2);
sqlplus / as sysdba
sqlplus /nolog @scripts/report2.sql
sqlplus app/$DB_PASSWORD@db
secrets:⏎  db:⏎    file: ./db2.txt⏎  provider: vault⏎  secretName: shop-db-v2
secrets:⏎  DEPLOY: ${{ secrets.DEPLOY }}
| password | required |⏎| hostname | optional |⏎| timeout | 30s |
value = password.encode("iso-8859-1")
client.get_secret("shop", "latest2")
net user ana /delete
  -key | -pass | \⏎  -readpass | -engine)
$ echo $HOME⏎/home/ana2
"""

HARMLESS_OUTPUTS = r"""
echo $PATH ⟹ /usr/local/bin:/usr/bin
echo $PWD ⟹ /srv/shop2
printenv AWS_REGION ⟹ eu-west-1
echo ${#DB_PASSWORD} ⟹ 24
echo $DB_PASSWORD | docker login -u ci --password-stdin ⟹ Login Succeeded
echo $DB_PASSWORD | wc -c ⟹ 25
[ -n "$API_KEY" ] && echo present ⟹ present
PGPASSWORD=$DB_PASSWORD psql -tc 'select version()' ⟹ 16.2-alpine3
curl -H "Authorization: Bearer $API_TOKEN" https://example.com/version ⟹ v2.14.0-rc1
gh auth token ⟹ no oauth token found for github.com
gh secret list ⟹ DEPLOY_V2⇥2026-01-02
kubectl get secrets ⟹ NAME    TYPE     DATA   AGE⏎db-v2   Opaque   2      14d
kubectl get secret db-v2 -o name ⟹ secret/db-v2
kubectl get secret db-v2 -o jsonpath='{.data.admin}' ⟹ Error from server (NotFound): secrets "db-v2" not found
terraform output -raw region ⟹ eu-west-1
cat src/auth/password.py ⟹ import bcrypt⏎ROUNDS=12
cat src/secrets/scrubber.py ⟹ import re⏎main()
grep -rl password src ⟹ src/auth/login2.py
pytest tests/test_password.py ⟹ tests/test_password.py::test_v2 PASSED
git log -1 --format=%h -- secrets ⟹ 3f9a2c1
"""


def lines(block):
    return [line.replace("⇥", "\t") for line in made_up.lines(block)]


def prefixed(text, prefix):
    return "\n".join(prefix(number) + line for number, line in enumerate(text.split("\n"), 8))


def filled(forms, rng):
    """Each form with a secret of each style, as a text and its secret."""
    for form in forms:
        for make in STYLES.values():
            secret = make(rng)
            yield form.replace("§", secret), secret


def files(rng, prefix):
    return filled([prefixed(form, PREFIXES[prefix]) for form in lines(FILES)], rng)


def outputs(rng):
    """A command, what it printed, and the secret in that."""
    return [(*text.split(" ⟹ "), secret) for text, secret in filled(lines(OUTPUTS), rng)]
