package main

import (
	"context"
	"os"

	"github.com/gomodule/redigo/redis"
)

// countView returns how often a product has been looked at. Redis keeps the count, so without REDIS_URL it is 0.
func countView(ctx context.Context, sku string) (int64, error) {
	url := os.Getenv("REDIS_URL")
	if url == "" {
		return 0, nil
	}
	conn, err := redis.DialURLContext(ctx, url)
	if err != nil {
		return 0, err
	}
	defer conn.Close()
	return redis.Int64(redis.DoContext(conn, ctx, "INCR", "views:"+sku))
}
