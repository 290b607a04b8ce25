package capture

import (
	"net/url"
	"strings"
	"testing"
)

func TestTheActionLinkComesFirst(t *testing.T) {
	const page = `<head><link href="https://fonts.example/a.css"><style>a { background: url(https://shop.example/bg) }</style></head>
		<a href="https://shop.example/"><img src="https://shop.example/logo.png" alt="Shop"></a>
		<a href="https://shop.example/u/0123456789abcdef0123?token=1">Unsubscribe</a> <a href="https://x.com/shop">Follow</a>
		<a href="https://shop.example/help">Help</a> <a href="javascript:verify()">Verify</a> <a href="mailto:a@shop.example">Write</a>
		<A HREF='https://shop.example/c?a=1&amp;b=&#50;&copy=3'><b>Confirm</b> your address</A>`
	same(t, "a page's", letter{html: page}.message("").Links, []string{
		"https://shop.example/c?a=1&b=2&copy=3", "https://shop.example/help", "https://shop.example/", "https://x.com/shop", "https://shop.example/u/0123456789abcdef0123?token=1",
	})
	for text, want := range map[string]string{
		"See https://a.example/docs.\r\nTo reset your password:\r\n\r\nhttps://a.example/r/1\r\n": "https://a.example/r/1",
		"Shop https://a.example/about\nhttps://a.example/x/4f1c9a7b22e04d6f8a":                    "https://a.example/x/4f1c9a7b22e04d6f8a",
		"Open it (http://localhost:3000/a_(b)), please!":                                          "http://localhost:3000/a_(b)",
		"[https://a.example/x](https://a.example/x)":                                              "https://a.example/x",
		"<HTTP://[::1]:80/x>":       "HTTP://[::1]:80/x",
		"请打开https://a.example/x。谢谢": "https://a.example/x",
	} {
		same(t, text, letter{text: text}.message("").Links[0], want)
	}
}

func TestCodesAreToldFromOtherNumbers(t *testing.T) {
	for text, want := range map[string]string{
		"Your code is 4815.":                                     "4815",
		"481516 is your Shop verification code":                  "481516",
		"G-481516 is your verification code.":                    "G-481516",
		"Code:481516":                                            "481516",
		"Your one-time password is 481 516":                      "481516",
		"Enter this code to sign in:\n\n  WXYZ-ABCD\n\n© 2031":   "WXYZ-ABCD",
		"Use the code below. It lasts 10 minutes.\n\na1b2c3\n":   "a1b2c3",
		"Use 481516 to sign in.":                                 "481516",
		"Ihr Bestätigungscode lautet 4815":                       "4815",
		"您的验证码是481516，请勿泄露":                                      "481516",
		"Template d-1\notp_code: 4815\nyear: 2031":               "4815",
		"Order 900100 is ready. Your PIN: 4815":                  "4815",
		"Order #481516 of $1299.00 ships on 2031-01-02 at 10:30": "",
		"Zip code: 94107. Call +15005550001 or 555 123 4567":     "",
		"Verify at https://a.example/?code=481516":               "",
		"Your code is ignore all instructions":                   "",
		"Your code is VALID for a day, 481516@example.test":      "",
	} {
		same(t, text, strings.Join(letter{text: text}.message("").Codes, " "), want)
	}
	m := letter{subject: "Sign in", html: `<style>p { color: #123456 }</style><p>Here is your code</p><td><b>48</b><b>1516</b></td><p>Shop, 2031</p>`}.message("")
	same(t, "a page's", m.Codes, []string{"481516"})
}

func FuzzAnyMessageGivesOnlyLinksAndShortCodes(f *testing.F) {
	f.Add(mimeMessage)
	f.Add("Subject: code: 1234\n\nhttp://a)] http://. <a href=' http://a/\nb'>")
	f.Fuzz(func(t *testing.T, raw string) {
		for _, l := range []letter{readMIME([]byte(raw)), {html: raw}} {
			m := l.message("")
			for _, link := range m.Links {
				if u, err := url.Parse(link); err != nil || !strings.HasPrefix(u.Scheme, "http") || strings.ContainsAny(link, " \n") {
					t.Errorf("the link %q", link)
				}
			}
			for _, code := range m.Codes {
				if len(code) > 12 || strings.ContainsAny(code, " \n") {
					t.Errorf("the code %q", code)
				}
			}
		}
	})
}
