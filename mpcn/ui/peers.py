"""Which account holds the other end of a TCP connection within this machine. Linux only.

The kernel is asked for the one socket, as `ss` does (see sock_diag(7)). That takes microseconds, where reading
/proc/net/tcp takes milliseconds. So no answer is cached, and a port that changes hands cannot inherit one.
"""

import socket
import struct
from ipaddress import IPv4Address, IPv6Address, ip_address

Endpoint = tuple[str, int]

NETLINK_SOCK_DIAG = 4
SOCK_DIAG_BY_FAMILY = 20
NLM_F_REQUEST = 1
TCP_LISTEN = 10
ALL_STATES = 0xFFFFFFFF
NO_COOKIE = b"\xff" * 8

HEADER = struct.Struct("=IHH8x")  # nlmsghdr: length, type, flags
REQUEST = struct.Struct("=BB2xI")  # inet_diag_req_v2: family, protocol, states
SOCKET_ID = struct.Struct("!HH16s16s4x8s")  # inet_diag_sockid: both ports, both addresses, cookie
ANSWER = struct.Struct("=xB62xII")  # inet_diag_msg: state, uid, inode


def address_of(endpoint: Endpoint) -> IPv4Address | IPv6Address:
    """A server that listens on both families sees an IPv4 address wrapped in an IPv6 one."""
    address = ip_address(endpoint[0])
    if isinstance(address, IPv6Address) and address.ipv4_mapped:
        return address.ipv4_mapped
    return address


def _question(client: Endpoint, server: Endpoint) -> bytes:
    source = address_of(client)
    target = address_of(server)
    family = socket.AF_INET if source.version == 4 else socket.AF_INET6
    request = REQUEST.pack(family, socket.IPPROTO_TCP, ALL_STATES)
    request += SOCKET_ID.pack(client[1], server[1], source.packed, target.packed, NO_COOKIE)
    return HEADER.pack(HEADER.size + len(request), SOCK_DIAG_BY_FAMILY, NLM_F_REQUEST) + request


def account_of(client: Endpoint, server: Endpoint) -> int | None:
    """The user id that holds the client's socket, or None if the kernel does not say."""
    try:
        with socket.socket(socket.AF_NETLINK, socket.SOCK_DGRAM, NETLINK_SOCK_DIAG) as kernel:
            kernel.send(_question(client, server))
            answer = kernel.recv(4096, socket.MSG_DONTWAIT)
    except OSError:
        return None
    _, kind, _ = HEADER.unpack_from(answer)
    if kind != SOCK_DIAG_BY_FAMILY:
        return None
    state, account, inode = ANSWER.unpack_from(answer, HEADER.size)
    # A closed socket has no inode and may be listed as root's. For one that is gone, a listener on its port answers.
    if inode == 0 or state == TCP_LISTEN:
        return None
    return account
