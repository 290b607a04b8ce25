"""Sends a line to each of the test's servers, given as KIND=ADDRESS, and waits for what becomes of it."""

import socket
import sys

for kind, address in (argument.split("=") for argument in sys.argv[1:]):
    if kind == "unix":
        connection, to = socket.socket(socket.AF_UNIX), address.replace("@", "\0")
    else:
        host, port = address.split(":")
        connection, to = socket.socket(type=socket.SOCK_DGRAM if kind == "udp" else socket.SOCK_STREAM), (host, int(port))
    connection.settimeout(10)
    try:
        connection.connect(to)
        connection.send(f"from {kind}={address}\n".encode())
        print(kind, address, connection.recv(100))
    except OSError as error:
        print(kind, address, error)
