//! The DDS node, with a publisher or a subscription for each topic that is first asked for.

use std::{any::Any, collections::HashMap, env, fmt::Display, net::Ipv4Addr};

use perilune_frames::{Code, Diagnostic};
use ros2_client::{
    Context, MessageTypeName, Name, Node, NodeName, NodeOptions, Publisher, QosProfile, Subscription,
    dds::rustdds::{DomainParticipantBuilder, Topic},
    qos::{Durability, History, WhenFull},
};

use crate::{Restart, herald::Herald, ports::STATIC_TRANSFORMS, schema::Message, services::Services};

/// A higher domain's ports lie past 65,535.
const HIGHEST_DOMAIN: u16 = 232;
const DEPTH: usize = 10;

type Endpoints = HashMap<String, Box<dyn Any + Send>>;

pub(crate) struct Live {
    pub services: Services,
    pub herald: Option<Herald>,
    publishers: Endpoints,
    subscriptions: Endpoints,
    node: Node,
}

pub(crate) fn failure(cause: impl Display) -> Diagnostic {
    Diagnostic::new(Code::Unwritable, format!("the ROS 2 node failed: {cause}"))
}

/// ROS 2's default, except that a slow subscriber loses messages and does not hold the simulation up.
pub(crate) fn reliable() -> QosProfile {
    QosProfile::publisher_default()
        .reliability_reliable(WhenFull::Fail)
        .history(History::KeepLast { depth: DEPTH })
}

/// The domain and the participant that ROS 2's environment variables ask for.
fn participant() -> Result<(u16, DomainParticipantBuilder), Diagnostic> {
    let variable = |name| env::var(name).unwrap_or_default().trim().to_uppercase();
    let domain =
        Some(variable("ROS_DOMAIN_ID")).filter(|text| !text.is_empty()).map_or(Ok(0), |text| text.parse());
    let domain = domain.ok().filter(|domain| *domain <= HIGHEST_DOMAIN).ok_or_else(|| {
        Diagnostic::new(
            Code::InvalidValue,
            format!("ROS_DOMAIN_ID is no domain; give a number from 0 to {HIGHEST_DOMAIN}"),
        )
    })?;
    let builder = DomainParticipantBuilder::new(domain);
    match variable("ROS_AUTOMATIC_DISCOVERY_RANGE").as_str() {
        "" | "SUBNET" | "SYSTEM_DEFAULT" if variable("ROS_LOCALHOST_ONLY") != "1" => Ok((domain, builder)),
        "" | "SUBNET" | "SYSTEM_DEFAULT" | "LOCALHOST" => {
            Ok((domain, builder.with_only_networks([Ipv4Addr::LOCALHOST])))
        }
        range => {
            let problem = format!(
                "ROS_AUTOMATIC_DISCOVERY_RANGE is {range}, which is not supported; use LOCALHOST or SUBNET"
            );
            Err(Diagnostic::new(Code::Unsupported, problem))
        }
    }
}

fn topic<M: Message>(node: &Node, name: &str, quality: &QosProfile) -> Result<Topic, Diagnostic> {
    let name = Name::parse(name).map_err(failure)?;
    node.create_topic(&name, MessageTypeName::new(M::PACKAGE, M::NAME), quality).map_err(failure)
}

fn endpoint<'a, T: Send + 'static>(
    kept: &'a mut Endpoints,
    name: &str,
    make: impl FnOnce() -> Result<T, Diagnostic>,
) -> Result<&'a T, Diagnostic> {
    if !kept.contains_key(name) {
        kept.insert(name.to_owned(), Box::new(make()?));
    }
    kept[name].downcast_ref().ok_or_else(|| failure(format_args!("{name} has two types")))
}

fn publisher<'a, M: Message>(
    kept: &'a mut Endpoints,
    node: &mut Node,
    name: &str,
) -> Result<&'a Publisher<M>, Diagnostic> {
    endpoint(kept, name, || {
        let quality = match name {
            STATIC_TRANSFORMS => {
                reliable().durability(Durability::TransientLocal).history(History::KeepLast { depth: 1 })
            }
            _ => reliable(),
        };
        node.create_publisher(&topic::<M>(node, name, &quality)?, Some(quality)).map_err(failure)
    })
}

impl Live {
    pub fn start(restart: Restart) -> Result<Self, Diagnostic> {
        let (domain, participant) = participant()?;
        let herald = Herald::of(domain);
        let context =
            Context::from_domain_participant(participant.build().map_err(failure)?).map_err(failure)?;
        let options = NodeOptions::new().enable_rosout(false).start_parameter_services(false);
        let mut node =
            context.new_node(NodeName::new("/", "perilune").map_err(failure)?, options).map_err(failure)?;
        // It counts subscribers, until the node is dropped.
        let spinner = node.spinner().map_err(failure)?;
        std::thread::Builder::new()
            .spawn(|| futures_lite::future::block_on(spinner.spin()))
            .map_err(failure)?;
        let services = Services::offer(&mut node, restart)?;
        Ok(Self { services, herald, publishers: Endpoints::new(), subscriptions: Endpoints::new(), node })
    }

    pub fn is_heard<M: Message>(&mut self, name: &str) -> bool {
        publisher::<M>(&mut self.publishers, &mut self.node, name)
            .is_ok_and(|it| it.get_subscription_count(&self.node) > 0)
    }

    pub fn publish<M: Message>(&mut self, name: &str, message: M) -> Result<(), Diagnostic> {
        // A full queue loses the message, as it would on a robot.
        publisher(&mut self.publishers, &mut self.node, name).map(|publisher| _ = publisher.publish(message))
    }

    /// The messages that have come on a topic, oldest first. A best-effort subscription matches any publisher.
    pub fn take<M: Message>(&mut self, name: &str) -> Result<Vec<M>, Diagnostic> {
        let (node, quality) =
            (&mut self.node, QosProfile::subscription_default().history(History::KeepLast { depth: DEPTH }));
        let subscription: &Subscription<M> = endpoint(&mut self.subscriptions, name, || {
            node.create_subscription(&topic::<M>(node, name, &quality)?, Some(quality)).map_err(failure)
        })?;
        Ok(std::iter::from_fn(|| subscription.take().ok().flatten())
            .take(4 * DEPTH)
            .map(|(message, _)| message)
            .collect())
    }
}
