package containers

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/containerd/errdefs"
	"github.com/moby/moby/api/types/container"
	"github.com/moby/moby/client"
)

// Prefix starts each of Greenroom's labels.
const Prefix = "dev.greenroom."

// Labels mark what Greenroom has made.
type Labels map[string]string

// Owned returns those of what belongs to a private folder of this user's, on this machine. Others may share the engine.
func Owned(home string) Labels {
	return Labels{Prefix + "home": fmt.Sprintf("%.12x", sha256.Sum256([]byte(machine()+"\x00"+home)))}
}

// With returns them and one more, whose name lacks Prefix.
func (l Labels) With(name, value string) Labels {
	more := Labels{Prefix + name: value}
	for name, value := range l {
		if _, set := more[name]; !set {
			more[name] = value
		}
	}
	return more
}

func (l Labels) pairs() (pairs []string) {
	for _, name := range slices.Sorted(maps.Keys(l)) {
		pairs = append(pairs, name+"="+l[name])
	}
	return pairs
}

// Filter asks an engine for what has them. Check its answer with On: engines differ in whether one label is enough.
func (l Labels) Filter() client.Filters { return client.Filters{}.Add("label", l.pairs()...) }

// On says whether a thing has them all. No labels are on nothing.
func (l Labels) On(thing map[string]string) bool {
	for name, value := range l {
		if got, ok := thing[name]; !ok || got != value {
			return false
		}
	}
	return len(l) > 0
}

// Containers returns those that have the labels, running or not.
func (e *Engine) Containers(ctx context.Context, labels Labels) ([]container.Summary, error) {
	list, err := e.ContainerList(ctx, client.ContainerListOptions{All: true, Filters: labels.Filter()})
	return slices.DeleteFunc(list.Items, func(c container.Summary) bool { return !labels.On(c.Labels) }), err
}

// Remove kills a container, and removes it with its anonymous volumes. It takes one that is absent as done.
func (e *Engine) Remove(ctx context.Context, id string) error {
	_, _ = e.ContainerKill(ctx, id, client.ContainerKillOptions{}) // or else Podman gives it ten seconds
	_, err := e.ContainerRemove(ctx, id, client.ContainerRemoveOptions{Force: true, RemoveVolumes: true})
	if errdefs.IsNotFound(err) {
		return nil
	}
	return err
}

// RemoveAll removes the containers and volumes that have the labels. It says whether there were any, and what is left.
func (e *Engine) RemoveAll(ctx context.Context, labels Labels) (found bool, left []string) {
	// One container may hold another, or be on its way in or out, so it goes on until a look finds nothing.
	for try := range 12 {
		var seen bool
		if seen, left = e.sweep(ctx, labels); !seen || ctx.Err() != nil {
			break
		}
		if found = true; len(left) > 0 {
			time.Sleep(time.Duration(try*try) * 10 * time.Millisecond)
		}
	}
	return found, left
}

func (e *Engine) sweep(ctx context.Context, labels Labels) (seen bool, left []string) {
	all, err := e.Containers(ctx, labels)
	if err != nil {
		return !client.IsErrConnectionFailed(err), []string{fmt.Sprintf("any containers on %s (%s)", e.Endpoint.Host, said(err))}
	}
	left = make([]string, len(all))
	// Podman keeps a container whose network another has joined.
	for _, joined := range []bool{true, false} {
		var removing sync.WaitGroup
		for i, c := range all {
			if (c.Labels[Prefix+"joins"] != "") != joined {
				continue
			}
			removing.Go(func() {
				if err := e.Remove(ctx, c.ID); err != nil {
					left[i] = fmt.Sprintf("the container %.12s (%s)", c.ID, said(err))
				}
			})
		}
		removing.Wait()
	}
	left, seen = slices.DeleteFunc(left, func(s string) bool { return s == "" }), len(all) > 0
	volumes, err := e.VolumeList(ctx, client.VolumeListOptions{Filters: labels.Filter()})
	if err != nil {
		return true, append(left, fmt.Sprintf("any volumes on %s (%s)", e.Endpoint.Host, said(err)))
	}
	for _, v := range volumes.Items {
		if !labels.On(v.Labels) {
			continue
		}
		seen = true
		if _, err := e.VolumeRemove(ctx, v.Name, client.VolumeRemoveOptions{}); err != nil && !errdefs.IsNotFound(err) {
			left = append(left, fmt.Sprintf("the volume %s (%s)", v.Name, said(err)))
		}
	}
	return seen, left
}

// machine tells Linux machines apart, such as CI jobs that share an engine and a home's path. A Mac's host name changes with its network.
func machine() string {
	id, _ := os.ReadFile("/etc/machine-id")
	return strings.TrimSpace(string(id))
}
