#!/bin/sh
# Runs gitea on the branch. It reads its settings from a file, so this writes one from the variables.
set -eu
export GITEA_WORK_DIR="$HOME/gitea" USER="$(id -un)"
mkdir -p "$GITEA_WORK_DIR/custom/conf"
cat >"$GITEA_WORK_DIR/custom/conf/app.ini" <<END
[server]
HTTP_PORT = $PORT
DISABLE_SSH = true
[database]
DB_TYPE = postgres
HOST = 127.0.0.1:5432
NAME = $DB_NAME
USER = $DB_USER
PASSWD = $DB_PASSWORD
[security]
INSTALL_LOCK = true
[service]
REGISTER_EMAIL_CONFIRM = true
[mailer]
ENABLED = true
FROM = gitea@example.com
SMTP_ADDR = smtp.example.com
SMTP_PORT = 587
END
gitea "$@"

# No password of production's survives masking, so the sender is a user of the rehearsal's own.
if [ "$1" = migrate ] && ! gitea admin user list --admin | grep -q ' rehearsal-admin '; then
	gitea admin user create --admin --username rehearsal-admin --password for-the-rehearsal --email admin@example.com --must-change-password=false
fi
