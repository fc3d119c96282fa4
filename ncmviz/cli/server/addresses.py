"""Where a server that listens on an IP address is found."""

import socket
from ipaddress import ip_address

import psutil

_EVERY_INTERFACE = {"": "127.0.0.1", "0.0.0.0": "127.0.0.1", "::": "::1"}


def own_host(ip: str) -> str:
    """The host for a browser on this machine."""
    return _EVERY_INTERFACE.get(ip, ip)


def public_hosts(ip: str) -> list[str]:
    """The hosts for other devices, likeliest first. They seldom know this machine by its name."""
    if ip not in _EVERY_INTERFACE:
        return [ip]
    family = socket.AF_INET6 if ip == "::" else socket.AF_INET
    running = {name for name, status in psutil.net_if_stats().items() if status.isup}
    # The busiest interface is the machine's own network, and not a virtual machine's bridge.
    traffic = {name: io.bytes_recv for name, io in psutil.net_io_counters(pernic=True).items()}
    interfaces = sorted(psutil.net_if_addrs().items(), key=lambda item: -traffic.get(item[0], 0))
    hosts = [
        entry.address
        for name, entries in interfaces
        for entry in entries
        if name in running and entry.family == family and _leaves_the_machine(entry.address)
    ]
    return hosts or [own_host(ip)]


def origin(host: str, port: int) -> str:
    """The start of an address.

    >>> origin("::1", 8866), origin("10.0.0.7", 8866)
    ('http://[::1]:8866', 'http://10.0.0.7:8866')
    """
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def _leaves_the_machine(host: str) -> bool:
    address = ip_address(host)
    return not (address.is_loopback or address.is_link_local)
