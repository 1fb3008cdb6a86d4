//! Signing as the Standard Webhooks specification says.

use base64::prelude::{BASE64_STANDARD, Engine};
use base64::{alphabet, engine};
use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;

use crate::{StartError, log};

const PREFIX: &str = "whsec_";
const LEAST_BYTES: usize = 24;
const MAKE_ONE: &str = "make one with `echo whsec_$(openssl rand -base64 32)`";

/// The specification's libraries ask for no padding.
const DECODER: engine::GeneralPurpose = engine::GeneralPurpose::new(
    &alphabet::STANDARD,
    engine::GeneralPurposeConfig::new().with_decode_padding_mode(engine::DecodePaddingMode::Indifferent),
);

/// One key, or several while the receiver changes from one to another.
pub struct Keys(Vec<Vec<u8>>);

impl Keys {
    pub fn new(secrets: Option<&str>) -> Result<Self, StartError> {
        let keys = secrets.unwrap_or_default().split_whitespace().map(key).collect::<Result<Vec<_>, _>>();
        match keys {
            Ok(keys) if keys.is_empty() => {
                Err(StartError::invalid(format_args!("deliveries are signed: set SPINE_WEBHOOK_SECRET; {MAKE_ONE}")))
            }
            Ok(keys) => Ok(Self(keys)),
            Err(why) => Err(StartError::invalid(format_args!("SPINE_WEBHOOK_SECRET {why}; {MAKE_ONE}"))),
        }
    }

    /// The value of `webhook-signature`.
    pub fn sign(&self, id: &str, timestamp: i64, body: &str) -> String {
        let signature = |key: &Vec<u8>| {
            let mac = Hmac::<Sha256>::new_from_slice(key).expect("HMAC takes a key of any length");
            let mac = mac.chain_update(format!("{id}.{timestamp}.")).chain_update(body);
            format!("v1,{}", BASE64_STANDARD.encode(mac.finalize().into_bytes()))
        };
        self.0.iter().map(signature).collect::<Vec<_>>().join(" ")
    }
}

/// A receiver's library reads a secret as base64 with or without the prefix, so any other reading would never verify.
fn key(secret: &str) -> Result<Vec<u8>, String> {
    let key = DECODER.decode(secret.strip_prefix(PREFIX).unwrap_or(secret));
    let key = key.map_err(|_| format!("must be `{PREFIX}` and then base64"))?;
    if key.len() < LEAST_BYTES {
        return Err(format!("holds {} bytes once decoded from base64, and needs at least {LEAST_BYTES}", key.len()));
    }
    if !secret.starts_with(PREFIX) {
        log::warn(format_args!("SPINE_WEBHOOK_SECRET is read as base64: put `{PREFIX}` before it to say so"));
    }
    Ok(key)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_signs_the_example_of_standard_webhooks() {
        let keys = Keys::new(Some(concat!("whsec_", "MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw"))).unwrap();
        let signed = keys.sign("msg_p5jXN8AQM9LWM0D4loKWxJek", 1_614_265_330, r#"{"test": 2432232314}"#);
        assert_eq!(signed, "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=");
    }
}
