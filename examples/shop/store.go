package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/greenroom-dev/greenroom/examples/shop/db"
)

type product struct {
	SKU         string `json:"sku"`
	Name        string `json:"name"`
	Description string `json:"description"`
	PriceCents  int64  `json:"priceCents"`
}

type order struct {
	ID         int64     `json:"id"`
	SKU        string    `json:"sku"`
	Quantity   int64     `json:"quantity"`
	TotalCents int64     `json:"totalCents"`
	State      string    `json:"state"`
	CreatedAt  time.Time `json:"createdAt"`
}

// The columns of those two, in the order of their fields.
const (
	productColumns = "sku, name, description, price_cents"
	orderColumns   = "id, sku, quantity, total_cents, state, date_trunc('second', created_at) AT TIME ZONE 'UTC'"
)

// guest is the user that the migrations make.
const guest = 1

// A page is a window on a list.
type page struct{ limit, offset int }

var errNotFound = errors.New("not found")

// A store keeps the shop's data in Postgres.
type store struct{ pool *pgxpool.Pool }

// openStore connects, and brings the schema up to date.
func openStore(ctx context.Context, url string) (*store, error) {
	if url == "" {
		return nil, errors.New("set DATABASE_URL to a Postgres database, or run `make shop` at the top of the repository for a throwaway one")
	}
	pool, err := pgxpool.New(ctx, url)
	if err != nil {
		return nil, fmt.Errorf("DATABASE_URL: %w", err)
	}
	if _, err := pool.Exec(ctx, db.Migrate()); err != nil {
		pool.Close()
		return nil, fmt.Errorf("migrating the database in DATABASE_URL: %w", err)
	}
	return &store{pool: pool}, nil
}

// products returns a page of those that mention search, and how many do.
func (s *store) products(ctx context.Context, search string, p page) ([]product, int, error) {
	const from = `products WHERE strpos(lower(name || E'\n' || description), lower($1)) > 0`
	found, total, err := some[product](ctx, s, productColumns, from, p, search)
	if unstorable(err) {
		return []product{}, 0, nil
	}
	return found, total, err
}

func (s *store) product(ctx context.Context, sku string) (product, error) {
	return one[product](ctx, s, "SELECT "+productColumns+" FROM products WHERE sku = $1", sku)
}

// enrol returns the user who has an address, making them if need be.
func (s *store) enrol(ctx context.Context, email, name string) (user int64, err error) {
	err = s.pool.QueryRow(ctx, `
		INSERT INTO users (email, full_name) VALUES ($1, $2)
		ON CONFLICT (email) DO UPDATE SET email = excluded.email RETURNING id`, email, name).Scan(&user)
	return user, err
}

func (s *store) createOrder(ctx context.Context, user int64, sku string, quantity int64) (order, error) {
	return one[order](ctx, s, `
		INSERT INTO orders (user_id, sku, quantity, total_cents)
		SELECT $1, sku, $3, price_cents * $3::integer FROM products WHERE sku = $2
		RETURNING `+orderColumns, user, sku, quantity)
}

// orders returns a page of orders, oldest first, and how many there are.
func (s *store) orders(ctx context.Context, p page) ([]order, int, error) {
	return some[order](ctx, s, orderColumns, "orders", p)
}

// ordersOf is orders for one user.
func (s *store) ordersOf(ctx context.Context, user int64, p page) ([]order, int, error) {
	return some[order](ctx, s, orderColumns, "orders WHERE user_id = $1", p, user)
}

func (s *store) order(ctx context.Context, id int64) (order, error) {
	return one[order](ctx, s, "SELECT "+orderColumns+" FROM orders WHERE id = $1", id)
}

// deleteOrder returns the order that it removed, as cancelled.
func (s *store) deleteOrder(ctx context.Context, id int64) (order, error) {
	o, err := one[order](ctx, s, "DELETE FROM orders WHERE id = $1 RETURNING "+orderColumns, id)
	o.State = "cancelled"
	return o, err
}

func one[T any](ctx context.Context, s *store, sql string, args ...any) (T, error) {
	rows, _ := s.pool.Query(ctx, sql, args...) // rows has the error too
	item, err := pgx.CollectOneRow(rows, pgx.RowToStructByPos[T])
	if errors.Is(err, pgx.ErrNoRows) || unstorable(err) {
		err = errNotFound
	}
	return item, err
}

// some returns a page, in the order of the first column, and the count across all pages.
func some[T any](ctx context.Context, s *store, columns, from string, p page, args ...any) (items []T, total int, err error) {
	if err := s.pool.QueryRow(ctx, "SELECT count(*) FROM "+from, args...).Scan(&total); err != nil {
		return nil, 0, err
	}
	rows, _ := s.pool.Query(ctx, fmt.Sprintf("SELECT %s FROM %s ORDER BY 1 LIMIT %d OFFSET %d", columns, from, p.limit, p.offset), args...)
	items, err = pgx.CollectRows(rows, pgx.RowToStructByPos[T])
	return items, total, err
}

// unstorable says that an argument was text that no row can have, such as a NUL.
func unstorable(err error) bool {
	failure, ok := errors.AsType[*pgconn.PgError](err)
	return ok && failure.Code == "22021"
}
