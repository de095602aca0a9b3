//! How servers learn who else is there. Nothing is stored: each says so again and again.

use std::time::Duration;

use futures_util::{Stream, StreamExt};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Link, LinkError};

pub const ANNOUNCEMENT_PERIOD: Duration = Duration::from_secs(1);

const SUBJECT: &str = "warpschool.presence";

impl Link {
    /// While NATS is down it is dropped, since it would be stale.
    pub async fn announce(&self, announcement: &impl Serialize) {
        let bytes = serde_json::to_vec(announcement).expect("an announcement is plain data");
        if self.is_connected() && self.client.publish(SUBJECT, bytes.into()).await.is_ok() {
            _ = tokio::time::timeout(ANNOUNCEMENT_PERIOD, self.client.flush()).await;
        }
    }

    /// Leaves out what this release cannot read.
    pub async fn announcements<T: DeserializeOwned>(
        &self,
    ) -> Result<impl Stream<Item = T> + use<T>, LinkError> {
        let messages = self.client.subscribe(SUBJECT).await;
        let messages = messages.map_err(|cause| LinkError::JetStream(cause.to_string()))?;
        Ok(messages.filter_map(|message| std::future::ready(serde_json::from_slice(&message.payload).ok())))
    }
}
