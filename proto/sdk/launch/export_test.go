package launch

// StartWith lets a test choose the transport's security, as Windows would.
var StartWith = start
