//! Announces the node on loopback, where RustDDS sends no multicast.
//!
//! With no other interface, a peer that started first would find the node only at its own next announcement, which
//! from Cyclone DDS is up to 8 s later. RustDDS does send its announcements to the loopback ports of a domain's first
//! twelve participants, so one of those is taken here, and what comes to it is sent on to the multicast group.

use std::net::{Ipv4Addr, UdpSocket};

/// The group and the ports of discovery, from section 9.6.1 of the RTPS specification.
const GROUP: Ipv4Addr = Ipv4Addr::new(239, 255, 0, 1);
const FIRST_PORT: u16 = 7400;
const PORTS_IN_DOMAIN: u16 = 250;
const TWELFTH_PARTICIPANT: u16 = 10 + 2 * 11;

pub(crate) struct Herald {
    socket: UdpSocket,
    group_port: u16,
}

impl Herald {
    /// There is none if the port is taken, and discovery is then only slower.
    pub fn of(domain: u16) -> Option<Self> {
        let group_port = FIRST_PORT + PORTS_IN_DOMAIN * domain;
        // A socket that is bound to loopback sends its multicast there and nowhere else.
        let socket = UdpSocket::bind((Ipv4Addr::LOCALHOST, group_port + TWELFTH_PARTICIPANT)).ok()?;
        socket.set_nonblocking(true).ok().map(|()| Self { socket, group_port })
    }

    pub fn pass_on(&self) {
        let mut datagram = [0; 4096];
        if let Ok(length) = self.socket.recv(&mut datagram) {
            // The next announcement will serve as well.
            let _ = self.socket.send_to(&datagram[..length], (GROUP, self.group_port));
        }
    }
}
