package chrome

import (
	"os"
	"strings"
)

var disabledFeatures = []string{
	// These would send requests that no page made, or change those that one did.
	"AsyncDns", "AutofillServerCommunication", "DialMediaRouteProvider", "DnsOverHttps", "HttpsFirstBalancedModeAutoEnable", "HttpsUpgrades",
	"MediaRouter", "NetworkTimeServiceQuerying", "OptimizationHints", "Prerender2", "Translate", "WebRtcHideLocalIpsWithMdns",
	// A window's frames share one process, so that one connection reaches them all.
	"IsolateOrigins", "IsolateSandboxedIframes", "site-per-process",
	// These cost a process or a frame's time, for what nobody sees.
	"BackForwardCache", "PaintHolding", "RenderDocument", "SpareRendererForSitePerProcess",
	"WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "WebUIReloadButton", "InitialWebUI", "PreloadTopChromeWebUI",
}

func flags(profile string) []string {
	list := []string{
		"--headless", "--remote-debugging-pipe", "--user-data-dir=" + profile, "--no-startup-window", "--no-first-run", "--enable-automation",

		// No name resolves. So what is outside a session, and has this proxy, cannot open a socket.
		"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--proxy-server=http://nowhere.invalid:1", "--proxy-bypass-list=<-loopback>",
		"--disable-quic", "--webrtc-ip-handling-policy=disable_non_proxied_udp", "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
		"--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-domain-reliability",
		"--disable-client-side-phishing-detection", "--disable-field-trial-config", "--disable-breakpad",
		// The only certificate that it can meet is its session's proxy's.
		"--ignore-certificate-errors",

		"--disable-extensions", "--disable-default-apps", "--disable-component-extensions-with-background-pages",
		"--password-store=basic", "--use-mock-keychain", "--mute-audio", "--deny-permission-prompts", "--lang=en-US",
		"--disable-popup-blocking", "--disable-prompt-on-repost", "--disable-hang-monitor", "--disable-search-engine-choice-screen",
		"--disable-background-timer-throttling", "--disable-backgrounding-occluded-windows", "--disable-renderer-backgrounding",
		"--disable-gpu", "--disable-smooth-scrolling", "--hide-scrollbars", "--allow-pre-commit-input",
		// It has a mouse, whatever the machine has.
		"--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4",
		"--disable-site-isolation-trials", "--disable-features=" + strings.Join(disabledFeatures, ","),
	}
	if os.Geteuid() == 0 {
		list = append(list, "--no-sandbox") // it will not start as root with one
	}
	return list
}
