package sdk

// killChildren leaves it to Windows, which ends the plugin's job when the host's handle to it closes.
func killChildren() {}
