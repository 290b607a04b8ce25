for url; do
	status=$(curl -sS -o /tmp/answer -w '%{http_code}' -H 'Content-Type: application/json' -H 'Authorization: Bearer re_1' -d @letter.json "$url")
	echo "$status $(cat /tmp/answer)"
done
