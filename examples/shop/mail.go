package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"time"
)

// sendReceipt lets an order stand even if it fails.
func (s *shop) sendReceipt(ctx context.Context, user int64, o order) {
	if os.Getenv("RESEND_API_KEY") == "" {
		return
	}
	var to string
	err := s.store.pool.QueryRow(ctx, "SELECT email FROM users WHERE id = $1", user).Scan(&to)
	if err == nil {
		err = sendMail(ctx, to, fmt.Sprint("Your order ", o.ID), fmt.Sprint("Thank you. Follow it at https://shop.example/orders/", o.ID))
	}
	if err != nil {
		fmt.Fprintf(os.Stderr, "shop: no receipt for order %d: %v\n", o.ID, err)
	}
}

// sendLink mails the link that signs a user in or, with no RESEND_API_KEY, logs its path.
func (s *shop) sendLink(ctx context.Context, to string, user int64) error {
	path := "/welcome?token=" + s.sign(forLink, user, time.Now().Add(time.Hour).Unix())
	if os.Getenv("RESEND_API_KEY") == "" {
		slog.Info("to sign in, open", "path", path)
		return nil
	}
	return sendMail(ctx, to, "Sign in to the shop", "Open https://shop.example"+path+" within the hour.")
}

func sendMail(ctx context.Context, to, subject, text string) error {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	body, err := json.Marshal(map[string]string{"from": "orders@shop.example", "to": to, "subject": subject, "text": text})
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, "https://api.resend.com/emails", bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header = http.Header{"Authorization": {"Bearer " + os.Getenv("RESEND_API_KEY")}, "Content-Type": {"application/json"}}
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
