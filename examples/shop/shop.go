package main

import (
	"context"
	"crypto/rand"
	_ "embed"
	"errors"
	"fmt"
	"net/http"
	"strconv"
)

//go:embed openapi.yaml
var spec string

const maxQuantity = 100

type shop struct {
	store *store
	feed  *feed
	key   []byte
}

func newShop(s *store) *shop { return &shop{store: s, feed: newFeed(), key: []byte(rand.Text())} }

func (s *shop) routes() *http.ServeMux {
	mux := http.NewServeMux()
	mux.Handle("GET /products", handler(s.listProducts))
	mux.Handle("GET /products/{sku}", handler(s.getProduct))
	mux.Handle("POST /orders", handler(s.createOrder))
	mux.Handle("GET /orders", handler(s.listOrders))
	mux.Handle("GET /orders/{id}", handler(s.getOrder))
	mux.Handle("DELETE /orders/{id}", handler(s.deleteOrder))
	mux.Handle("GET /orders/events", handler(s.watchOrders))
	mux.Handle("GET /users/{id}/orders", handler(s.listUserOrders))
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) {
		reply(w, http.StatusOK, map[string]string{"status": "ok"})
	})
	mux.HandleFunc("GET /openapi.yaml", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/yaml")
		fmt.Fprint(w, spec)
	})
	s.routePages(mux)
	return mux
}

func (s *shop) listProducts(w http.ResponseWriter, r *http.Request) error {
	p, err := pageOf(r)
	if err != nil {
		return err
	}
	products, total, err := s.store.products(r.Context(), r.URL.Query().Get("q"), p)
	if err != nil {
		return err
	}
	reply(w, http.StatusOK, list[product]{Items: products, Total: total})
	return nil
}

func (s *shop) getProduct(w http.ResponseWriter, r *http.Request) error {
	item, err := s.store.product(r.Context(), r.PathValue("sku"))
	if err != nil {
		return fmt.Errorf("product %q: %w", r.PathValue("sku"), err)
	}
	views, err := countView(r.Context(), item.SKU)
	if err != nil {
		return err
	}
	if views > 0 {
		w.Header().Set("X-Views", fmt.Sprint(views))
	}
	reply(w, http.StatusOK, item)
	return nil
}

func (s *shop) createOrder(w http.ResponseWriter, r *http.Request) error {
	body := struct {
		SKU      string `json:"sku"`
		Quantity int64  `json:"quantity"`
	}{Quantity: 1}
	if err := decode(w, r, &body); err != nil {
		return err
	}
	if body.SKU == "" {
		return invalid("sku", "sku is required; GET /products lists them")
	}
	if body.Quantity < 1 || body.Quantity > maxQuantity {
		return invalid("quantity", "quantity must be from 1 to %d", maxQuantity)
	}
	o, err := s.place(r.Context(), guest, body.SKU, body.Quantity)
	if errors.Is(err, errNotFound) {
		return invalid("sku", "no product has the sku %q; GET /products lists them", body.SKU)
	} else if err != nil {
		return err
	}
	w.Header().Set("Location", fmt.Sprint("/orders/", o.ID))
	reply(w, http.StatusCreated, o)
	return nil
}

// place makes an order, and tells of it.
func (s *shop) place(ctx context.Context, user int64, sku string, quantity int64) (order, error) {
	o, err := s.store.createOrder(ctx, user, sku, quantity)
	if err == nil {
		s.feed.publish("order.created", o)
		s.sendReceipt(ctx, user, o)
	}
	return o, err
}

func (s *shop) listOrders(w http.ResponseWriter, r *http.Request) error {
	p, err := pageOf(r)
	if err != nil {
		return err
	}
	orders, total, err := s.store.orders(r.Context(), p)
	if err != nil {
		return err
	}
	reply(w, http.StatusOK, list[order]{Items: orders, Total: total})
	return nil
}

func (s *shop) listUserOrders(w http.ResponseWriter, r *http.Request) error {
	p, err := pageOf(r)
	if err != nil {
		return err
	}
	user, err := idOf("user", r)
	if err != nil {
		return err
	}
	orders, total, err := s.store.ordersOf(r.Context(), user, p)
	if err != nil {
		return err
	}
	reply(w, http.StatusOK, list[order]{Items: orders, Total: total})
	return nil
}

func (s *shop) getOrder(w http.ResponseWriter, r *http.Request) error {
	id, err := idOf("order", r)
	if err != nil {
		return err
	}
	o, err := s.store.order(r.Context(), id)
	if err != nil {
		return fmt.Errorf("order %d: %w", id, err)
	}
	reply(w, http.StatusOK, o)
	return nil
}

func (s *shop) deleteOrder(w http.ResponseWriter, r *http.Request) error {
	id, err := idOf("order", r)
	if err != nil {
		return err
	}
	o, err := s.store.deleteOrder(r.Context(), id)
	if err != nil {
		return fmt.Errorf("order %d: %w", id, err)
	}
	s.feed.publish("order.cancelled", o)
	w.WriteHeader(http.StatusNoContent)
	return nil
}

func idOf(what string, r *http.Request) (int64, error) {
	id, err := strconv.ParseInt(r.PathValue("id"), 10, 64)
	if err != nil {
		return 0, fmt.Errorf("%s %q: %w", what, r.PathValue("id"), errNotFound)
	}
	return id, nil
}
