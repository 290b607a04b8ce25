//go:build acceptance

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/greenroom-dev/greenroom/proto/sdk/browser"
)

const form = `<form onsubmit="out.textContent = [...new FormData(this)].map(([k, v]) => k + '=' + (v.name ?? v)).join(' ') + ' bio=' + bio.textContent; return false">
<label>Email * <input name=email value=old></label>
<label for=p>Password:</label><input id=p name=children type=password>
<input name=q placeholder=Search value=x><button type=button>Search</button>
<div><label>Loose</label><input name=loose type=number></div>
<span id=l>Born</span><input name=born type=date aria-labelledby=l>
<label><input name=terms type=checkbox style="display:none"><span>Terms</span></label>
<label><input name=news type=checkbox checked style="position:absolute;opacity:0;z-index:-1">News</label>
<label><input name=size type=radio value=L>Large</label>
<label>Country <select name=country><option>Chad<option value=pe>Peru<option disabled>Mu</select></label>
<div id=bio contenteditable aria-label=Bio>old</div>
<input name=fruit role=combobox aria-label=Fruit oninput="figs.hidden = false">
<ul id=figs role=listbox hidden onclick="document.forms[0].fruit.value = event.target.textContent + '!'; this.hidden = true"><li role=option>Fig<li role=option>Fig roll</ul>
<label for=f>Photo</label><input id=f name=photo type=file hidden>
<button type=button onclick="g.click()">Attach</button><input id=g name=doc type=file hidden>
<input name=a aria-label=Code maxlength=1 oninput="this.nextSibling.focus()"><input name=b maxlength=1>
<div style="height:3000px"></div><input type=submit value=Send></form><p id=out></p>`

func everyField(t *testing.T, r *rig) { //nolint:thelper // a subtest
	file := filepath.Join(t.TempDir(), "me.png")
	if err := os.WriteFile(file, nil, 0o644); err != nil {
		t.Fatal(err)
	}
	upload := func(name string) step {
		return step{Action: browser.Upload, Target: target{Name: name}, Files: []string{file}}
	}
	w := r.open(t, site(t, map[string]string{"/": form}, nil))
	defer w.close(false)
	w.do(visit("/"), fill("email", `é"); 日本`), fill("Password", "pw"), fill("Search", ""), click("Search"), fill("Loose", "7"), fill("Born", "1999-12-31"),
		on(browser.Check, "Terms", ""), on(browser.Check, "Terms", ""), on(browser.Uncheck, "News", ""), on(browser.Check, "Large", ""),
		on(browser.Select, "Country", "Peru"), fill("Bio", "new"), on(browser.Select, "Fruit", "Fig"), upload("Photo"), upload("Attach"), fill("Code", "42"), click("Send"),
		says(`email=é"); 日本 children=pw q= loose=7 born=1999-12-31 terms=on size=L country=pe fruit=Fig! photo=me.png doc=me.png a=4 b=2 bio=new`),
		on(browser.Press, "Email", "Control+A"), on(browser.Press, "", "z"), on(browser.Press, "", "enter"), says("email=z"))
	w.fails(on(browser.Select, "Country", "Mu"), browser.Unusable)
	w.fails(fill("Born", "31/12/1999"), browser.Unusable)
}

const logClicks = `<p id=out></p><script>
const log = (what) => top.postMessage(what, '*'); onmessage = (e) => out.textContent = 'pressed ' + e.data + '.';
</script>`

var crowd = map[string]string{
	"/": logClicks + `<button onclick=log(1)>Save</button><button onclick=log(2)>save</button><button onclick=log(3)>Save draft</button>
<button hidden>Save</button><button style="visibility:hidden">Save</button><div style="height:0;overflow:hidden"><button>Save</button>Folded</div>
<button onclick=log(4) style="width:20px;height:20px"></button><a href=# onclick=log(5)><img alt=Home width=20 height=20></a>
<table><tr><td>Ann<td><button onclick=log(6)>Delete</button><tr><td>Bob<td><button onclick=log(7)>Delete</button><tr><td>Cy<td></table>
<span style="cursor:pointer" onclick=log(8)>More<a href=/ hidden>In its menu</a></span>
<div><template shadowrootmode=open><button onclick=log(9)>In the open</button></template></div>
<div><template shadowrootmode=closed><button onclick=log(10)><slot></slot></button> Secret</template>Closed off</div>
<div style="height:2000px">Total 15.50</div><iframe src="http://other.test/frame" style="border:9px solid;padding:7px"></iframe>
<script>document.elementFromPoint = Element.prototype.getBoundingClientRect = JSON.stringify = window.greenroom = null</script>`,
	"/frame":   `<div style="height:400px">Framed</div><button onclick="top.postMessage(11, '*')">Pay now</button><iframe srcdoc="<button onclick=top.postMessage(12,'*')>Deep</button>" sandbox=allow-scripts></iframe>`,
	"/blocked": `<button disabled>Off</button><button>Under</button><div style="position:fixed;inset:0"></div>`,
}

func finding(t *testing.T, r *rig) { //nolint:thelper // a subtest
	w := r.open(t, site(t, crowd, nil))
	defer w.close(false)
	w.do(visit("/"), says("Secret"), says("Framed"), says("Total 15.50"), lacks("Folded"))
	for want, control := range map[int]target{
		1: {Name: "Save"}, 2: {Name: "save"}, 3: {Name: "draft"}, 5: {Role: "link", Name: "Home"}, 6: {Name: "Delete", Nth: 1},
		7: {Name: "Delete", Near: "Bob"}, 8: {Name: "More"}, 10: {Name: "Closed off"}, 11: {Name: "PAY NOW"},
	} {
		w.do(step{Action: browser.Click, Target: control}, says(fmt.Sprintf("pressed %d.", want)))
	}
	w.fails(click("Delete"), browser.Ambiguous)
	w.fails(step{Action: browser.Click, Target: target{Name: "Delete", Near: "Cy"}}, browser.NotFound)
	if got := w.fails(click("Delet"), browser.NotFound); len(got.Seen) == 0 || got.Seen[0] != "Delete" {
		t.Errorf("the nearest names are %q", got.Seen)
	}
	w.fails(says("Total 15"), browser.Unmet)
	w.do(visit("/blocked"), says("Under"))
	w.fails(click("Off"), browser.Unusable)
	w.fails(click("Under"), browser.Unusable)
}

func looking(t *testing.T, r *rig) { //nolint:thelper // a subtest
	w := r.open(t, site(t, crowd, nil), browser.Site{Hosts: []string{"form.test:80"}, Address: site(t, map[string]string{"/": form}, nil).Address})
	defer w.close(false)
	w.do(visit("/"), says("Deep"))
	page := w.look()
	if again := w.look(); len(page.Controls) != 12 || page.Status != 200 || again.Digest != page.Digest || again.Effects != 0 || again.Requests != nil {
		t.Fatalf("got %+v\nand then %+v", page, again)
	}
	for i, control := range page.Controls {
		w.do(step{Action: browser.Click, Target: control.Target}, says(fmt.Sprintf("pressed %d.", i+1)))
	}

	w.do(visit("http://form.test/"))
	page = w.look()
	w.do(fill("Password", "hunter2"))
	filled := w.look()
	password := filled.Controls[slices.IndexFunc(filled.Controls, func(c browser.Control) bool { return c.Type == "password" })]
	if !password.Filled || password.Form != 1 || filled.Digest == page.Digest || filled.Effects != 0 || strings.Contains(fmt.Sprint(filled), "hunter2") {
		t.Errorf("after typing, got %+v", filled)
	}
}
