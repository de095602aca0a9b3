use crate::http::Failure;

/// Why a token signs nobody in, in words for whoever sees the page.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum Refusal {
    #[error("The token cannot be read: {0}.")]
    Malformed(String),
    #[error("The token is unsigned, or signed with an algorithm that is not allowed.")]
    Algorithm,
    #[error("The token is signed with a key that its issuer does not publish.")]
    UnknownKey,
    #[error("The token's signature is wrong.")]
    Signature,
    #[error("The token has expired. If this happens again, one of the servers' clocks is wrong.")]
    Expired,
    #[error("The token is not valid yet. One of the servers' clocks is wrong.")]
    NotYetValid,
    #[error("The token is from another issuer than the one that was asked.")]
    Issuer,
    #[error("The token's audience is another application.")]
    Audience,
    #[error("The token's nonce belongs to another sign-in, so it may be a replay.")]
    Nonce,
    #[error("The deployment \"{0}\" is not registered. An administrator of Warpschool can add it.")]
    Deployment(String),
    #[error("The launch is anonymous. Have the LMS tell Warpschool who is signed in.")]
    Anonymous,
    #[error("Warpschool does not take this message: {0}.")]
    Unsupported(String),
    #[error("{0}")]
    Exchange(#[from] Failure),
}

impl Refusal {
    pub(crate) fn malformed(cause: impl ToString) -> Self {
        Self::Malformed(crate::http::excerpt(&cause.to_string()))
    }

    /// The issuer may have changed its keys since they were fetched.
    pub(crate) fn may_be_rotation(&self) -> bool {
        matches!(self, Self::UnknownKey | Self::Signature)
    }
}
