package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"time"
)

// sendReceipt mails an order's customer through Resend, where RESEND_API_KEY is set. An order stands even if that fails.
func (s *shop) sendReceipt(ctx context.Context, o order) {
	key := os.Getenv("RESEND_API_KEY")
	if key == "" {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	if err := s.mail(ctx, key, o); err != nil {
		fmt.Fprintf(os.Stderr, "shop: no receipt for order %d: %v\n", o.ID, err)
	}
}

func (s *shop) mail(ctx context.Context, key string, o order) error {
	var to string
	if err := s.store.pool.QueryRow(ctx, "SELECT email FROM users WHERE id = $1", guest).Scan(&to); err != nil {
		return err
	}
	body, err := json.Marshal(map[string]string{
		"from": "orders@shop.example", "to": to, "subject": fmt.Sprint("Your order ", o.ID),
		"text": fmt.Sprint("Thank you. Follow it at https://shop.example/orders/", o.ID),
	})
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, "https://api.resend.com/emails", bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header = http.Header{"Authorization": {"Bearer " + key}, "Content-Type": {"application/json"}}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("the provider answered %s", response.Status)
	}
	return nil
}
