package main

import (
	_ "embed"
	"errors"
	"html/template"
	"log/slog"
	"net/http"
	"net/mail"
	"strconv"
)

//go:embed pages.html
var pagesText string

var pages = template.Must(template.New("").Funcs(template.FuncMap{
	"dollars": func(cents int64) string { return "$" + strconv.FormatFloat(float64(cents)/100, 'f', 2, 64) },
}).Parse(pagesText))

// A view is what a page shows.
type view struct {
	Title, Problem string
	// User is 0 for someone who has not signed in.
	User     int64
	Products []product
	Product  product
	Order    order
}

func (s *shop) routePages(mux *http.ServeMux) {
	for pattern, serve := range map[string]func(http.ResponseWriter, *http.Request, *view) error{
		"GET /{$}": s.storefront, "GET /signup": s.signUpForm, "POST /signup": s.signUp, "GET /welcome": s.welcome,
		"GET /checkout/{sku}": s.checkoutForm, "POST /checkout/{sku}": s.checkout,
	} {
		mux.Handle(pattern, http.NewCrossOriginProtection().Handler(handler(func(w http.ResponseWriter, r *http.Request) error {
			return serve(w, r, &view{User: s.userOf(r)})
		})))
	}
}

func show(w http.ResponseWriter, name, title string, v *view) error {
	v.Title = title
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	if v.Problem != "" {
		w.WriteHeader(http.StatusUnprocessableEntity)
	}
	if err := pages.ExecuteTemplate(w, name, v); err != nil {
		slog.Debug("page not sent", "error", err)
	}
	return nil
}

func (s *shop) storefront(w http.ResponseWriter, r *http.Request, v *view) (err error) {
	if v.Products, _, err = s.store.products(r.Context(), "", page{limit: 100}); err != nil {
		return err
	}
	return show(w, "storefront", "Products", v)
}

func (s *shop) signUpForm(w http.ResponseWriter, _ *http.Request, v *view) error {
	return show(w, "signup", "Sign up", v)
}

// signUp also serves someone who has an account, since the shop has no passwords.
func (s *shop) signUp(w http.ResponseWriter, r *http.Request, v *view) error {
	address, err := mail.ParseAddress(r.FormValue("email"))
	if err != nil {
		v.Problem = "That is not an email address."
		return s.signUpForm(w, r, v)
	}
	user, err := s.store.enrol(r.Context(), address.Address, r.FormValue("name"))
	if err == nil {
		err = s.sendLink(r.Context(), address.Address, user)
	}
	if err != nil {
		return err
	}
	return show(w, "sent", "Check your inbox", v)
}

func (s *shop) welcome(w http.ResponseWriter, r *http.Request, v *view) error {
	user := s.verify(forLink, r.FormValue("token"))
	if user == 0 {
		v.Problem = "That link has expired. Ask for another."
		return s.signUpForm(w, r, v)
	}
	s.signIn(w, user)
	http.Redirect(w, r, "/", http.StatusSeeOther)
	return nil
}

func (s *shop) checkoutForm(w http.ResponseWriter, r *http.Request, v *view) (err error) {
	if v.User == 0 {
		http.Redirect(w, r, "/signup", http.StatusSeeOther)
		return nil
	}
	if v.Product, err = s.store.product(r.Context(), r.PathValue("sku")); err != nil {
		return err
	}
	return show(w, "checkout", "Checkout", v)
}

func (s *shop) checkout(w http.ResponseWriter, r *http.Request, v *view) error {
	quantity, err := number("quantity", r.FormValue("quantity"), 1, 1, maxQuantity)
	if wrong, ok := errors.AsType[*problem](err); ok {
		v.Problem = wrong.Message
	}
	if v.User == 0 || err != nil {
		return s.checkoutForm(w, r, v)
	}
	if v.Order, err = s.place(r.Context(), v.User, r.PathValue("sku"), int64(quantity)); err != nil {
		return err
	}
	return show(w, "thanks", "Thank you", v)
}
