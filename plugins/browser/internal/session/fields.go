package session

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/greenroom-dev/greenroom/plugins/browser/internal/cdp"
	"github.com/greenroom-dev/greenroom/plugins/browser/internal/locate"
	"github.com/greenroom-dev/greenroom/proto/sdk"
	"github.com/greenroom-dev/greenroom/proto/sdk/browser"
)

func (st *step) fill(ctx context.Context, v *view, e *locate.Element) error {
	if !e.TakesText {
		return unusable("it takes no text")
	}
	point, err := v.aim(ctx, e)
	if err != nil {
		return err
	}
	field, err := v.worldOf(e).ready(ctx, "prepare", e.ID, st.Value)
	if err != nil {
		return err
	}
	return st.give(ctx, v, v.worldOf(e), point.Scroll, func() (sent []*cdp.Reply) {
		switch {
		case field.Set:
		case st.Value == "":
			sent = v.tab.strike(namedKey("Delete"))
		case field.ByKey: // one of a code's boxes, which passes the focus on
			for _, r := range st.Value {
				_ = cdp.WaitAll(ctx, v.tab.strike(characterKey(r))...)
			}
		default:
			sent = append(sent, v.tab.send("Input.insertText", cdp.Args{"text": st.Value}))
		}
		return sent
	})
}

func (st *step) check(ctx context.Context) error {
	want := st.Action == browser.Check
	var changed func(context.Context) error
	err := st.work(ctx, func(ctx context.Context, v *view, e *locate.Element) error {
		switch {
		case !e.Checkable():
			return unusable("it cannot be checked")
		case e.Checked == want:
			return nil
		case e.Role == "radio" && !want:
			return unusable("a radio button is cleared only by checking another")
		}
		changed = func(ctx context.Context) error {
			// One that has gone, or whose page has, did something.
			if now, err := v.worldOf(e).ready(ctx, "checked", e.ID); err == nil && now.Set != want {
				return unusable("a click does not change it")
			}
			return ctx.Err()
		}
		return st.click(ctx, v, e)
	})
	if err != nil || changed == nil {
		return err
	}
	return st.retry(ctx, changed)
}

func (st *step) choose(ctx context.Context) error {
	if locate.Tidy(st.Value) == "" {
		return sdk.Invalidf("value", "select needs an option's label")
	}
	var list *locate.Element
	err := st.work(ctx, func(ctx context.Context, v *view, e *locate.Element) error {
		if e.Type == "select" {
			return st.chooseNative(ctx, v, e)
		}
		if list = e; e.Role == "listbox" || e.Expanded {
			return nil
		}
		return st.click(ctx, v, e)
	})
	if err != nil || list == nil {
		return err
	}
	typed := !list.TakesText
	err = st.until(ctx, func(ctx context.Context, v *view) error {
		options := slices.DeleteFunc(slices.Clone(v.Elements), func(e *locate.Element) bool {
			return e.Frame != list.Frame || !slices.Contains([]string{"option", "menuitem", "menuitemradio", "treeitem"}, e.Role)
		})
		option, err := pickOption(options, st.Value)
		if err == nil {
			return st.click(ctx, v, option)
		}
		// It may offer options only for what has been typed.
		if !typed && st.fill(ctx, v, list) == nil {
			typed = true
		}
		return err
	})
	if err != nil {
		return err
	}
	return st.follow(ctx)
}

func (st *step) chooseNative(ctx context.Context, v *view, e *locate.Element) error {
	w := v.worldOf(e)
	options, err := call[[]*locate.Element](ctx, w, "optionsOf", e.ID)
	if err != nil {
		return err
	}
	option, err := pickOption(options, st.Value)
	if err != nil {
		return err
	}
	point, err := v.aim(ctx, e)
	if err != nil {
		return err
	}
	return st.give(ctx, v, w, point.Scroll, func() []*cdp.Reply {
		_, _ = w.ready(ctx, "choose", e.ID, option.ID) // aim has just found it usable
		return nil
	})
}

// pickOption takes the first of several with one label, as a list may repeat its usual choices at the top.
func pickOption(options []*locate.Element, label string) (*locate.Element, error) {
	target := browser.Target{Name: label}
	found, fit := locate.Find(options, "", target)
	if len(found) == 0 || fit == locate.Part && len(found) > 1 {
		return nil, &problem{kind: browser.Unusable, detail: "it has no such option", seen: locate.Closest(options, "", target)}
	}
	return found[0], nil
}

func (st *step) upload(ctx context.Context) error {
	if len(st.Files) == 0 {
		return sdk.Invalidf("files", "upload needs a file")
	}
	for _, path := range st.Files {
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || !filepath.IsAbs(path) {
			return sdk.Invalidf("files", "%q is not the absolute path of a file", path)
		}
	}
	var asked *view
	err := st.work(ctx, func(ctx context.Context, v *view, e *locate.Element) error {
		switch {
		case e.Type != "file":
			asked = v
			st.session.locked(func() { v.tab.chooser = 0 })
			return st.click(ctx, v, e)
		case e.Disabled:
			return unusable(hindrances["disabled"])
		case len(st.Files) > 1 && !e.Multiple:
			return unusable("it takes one file")
		}
		w := v.worldOf(e)
		input, err := w.invoke(ctx, "element", false, []cdp.Args{{"value": e.ID}})
		if err != nil {
			return err
		}
		return st.setFiles(ctx, v, w, cdp.Args{"objectId": input.ObjectID})
	})
	if err != nil || asked == nil {
		return err
	}
	return st.retry(ctx, func(ctx context.Context) error {
		var input int
		if st.session.locked(func() { input = asked.tab.chooser }); input == 0 {
			return unusable("it asks for no file")
		}
		return st.setFiles(ctx, asked, asked.frames[asked.tab.main].world, cdp.Args{"backendNodeId": input})
	})
}

func (st *step) setFiles(ctx context.Context, v *view, w *world, input cdp.Args) error {
	input["files"] = st.Files
	var refused error
	err := st.give(ctx, v, w, v.Scroll, func() []*cdp.Reply {
		refused = v.tab.send("DOM.setFileInputFiles", input).Wait(ctx, nil)
		return nil
	})
	return errors.Join(err, refused)
}
