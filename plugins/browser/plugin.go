package main

import (
	"context"
	"crypto/rand"
	"sync"

	"github.com/greenroom-dev/greenroom/plugins/browser/internal/session"
	"github.com/greenroom-dev/greenroom/proto/sdk"
	"github.com/greenroom-dev/greenroom/proto/sdk/browser"
)

// plugin gives names to browsers and sessions.
type plugin struct {
	mu       sync.Mutex
	browsers map[string]*session.Browser
	sessions map[string]*session.Session
}

func newPlugin() *plugin {
	return &plugin{browsers: map[string]*session.Browser{}, sessions: map[string]*session.Session{}}
}

func (p *plugin) Launch(ctx context.Context, req *browser.LaunchRequest) (*browser.Browser, error) {
	b, err := session.Launch(ctx, req.Program)
	if err != nil {
		return nil, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	id := rand.Text()
	p.browsers[id] = b
	return &browser.Browser{ID: id, Program: b.Program, Version: b.Version}, nil
}

func (p *plugin) Quit(_ context.Context, req *browser.QuitRequest) (*browser.Done, error) {
	p.mu.Lock()
	b := p.browsers[req.Browser]
	delete(p.browsers, req.Browser)
	for id, s := range p.sessions {
		if s.Browser == b {
			delete(p.sessions, id)
		}
	}
	p.mu.Unlock()
	if b == nil {
		return &browser.Done{}, nil
	}
	return &browser.Done{}, b.Quit()
}

func (p *plugin) Open(ctx context.Context, req *browser.OpenRequest) (*browser.Session, error) {
	p.mu.Lock()
	b := p.browsers[req.Browser]
	p.mu.Unlock()
	if b == nil {
		return nil, gone()
	}
	s, err := b.Open(ctx, req)
	if err != nil {
		return nil, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	id := rand.Text()
	p.sessions[id] = s
	return &browser.Session{ID: id}, nil
}

func (p *plugin) Do(ctx context.Context, req *browser.DoRequest) (*browser.Outcome, error) {
	s, err := p.session(req.Session)
	if err != nil {
		return nil, err
	}
	return s.Do(ctx, req)
}

func (p *plugin) Look(ctx context.Context, req *browser.LookRequest) (*browser.Page, error) {
	s, err := p.session(req.Session)
	if err != nil {
		return nil, err
	}
	return s.Look(ctx)
}

func (p *plugin) Close(ctx context.Context, req *browser.CloseRequest) (*browser.Record, error) {
	s, err := p.session(req.Session)
	if err != nil {
		return nil, err
	}
	p.mu.Lock()
	delete(p.sessions, req.Session)
	p.mu.Unlock()
	return s.Close(ctx, req.Screenshot), nil
}

func (p *plugin) session(id string) (*session.Session, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if s := p.sessions[id]; s != nil {
		return s, nil
	}
	return nil, gone()
}

func gone() error {
	return sdk.Unavailablef("the browser or its window has been closed").WithNext("Run it again.")
}
