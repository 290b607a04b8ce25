package main

import (
	"testing"

	"github.com/greenroom-dev/greenroom/proto/sdk/plugintest"
)

func TestMain(m *testing.M) { plugintest.Main(m, main) }
