//! Ed25519 keys, in the PEM files that OpenSSL reads and writes.

use std::{fmt, io};

use base16ct::lower as hex;
use ed25519_dalek::pkcs8::spki::der::pem::LineEnding;
use ed25519_dalek::pkcs8::{DecodePrivateKey, DecodePublicKey, EncodePrivateKey, EncodePublicKey, KeypairBytes};
use ed25519_dalek::{Signature, Signer, VerifyingKey};

/// The secret half of a key pair.
#[derive(Clone)]
pub struct SigningKey(ed25519_dalek::SigningKey);

/// The public half. It is displayed in hex, as signed lines name it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PublicKey(VerifyingKey);

/// Why a file is not the key that was wanted. It never quotes the file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KeyError(&'static str);

impl SigningKey {
    pub fn generate() -> io::Result<Self> {
        let mut seed = [0; 32];
        getrandom::fill(&mut seed)?;
        Ok(Self(ed25519_dalek::SigningKey::from_bytes(&seed)))
    }

    pub fn from_pem(file: &[u8]) -> Result<Self, KeyError> {
        let pem = tidied(file)?;
        ed25519_dalek::SigningKey::from_pkcs8_pem(&pem).map(Self).map_err(|_| match () {
            () if pem.contains("PUBLIC KEY") => KeyError("it is a public key, and signing needs the private one"),
            () if pem.contains("ENCRYPTED") => KeyError("it has a passphrase: decrypt it with `openssl pkey`"),
            () => KeyError("it is not an Ed25519 private key in PKCS #8 PEM: make one with `spine keygen`"),
        })
    }

    pub fn to_pem(&self) -> String {
        // OpenSSL 3.0 cannot read the later form of PKCS #8, which holds the public key too.
        let bytes = KeypairBytes { secret_key: self.0.to_bytes(), public_key: None };
        bytes.to_pkcs8_pem(LineEnding::LF).expect("32 bytes always encode").to_string()
    }

    pub fn public(&self) -> PublicKey {
        PublicKey(self.0.verifying_key())
    }

    pub(crate) fn sign(&self, message: &str) -> String {
        hex::encode_string(&self.0.sign(message.as_bytes()).to_bytes())
    }
}

impl PublicKey {
    pub fn from_pem(file: &[u8]) -> Result<Self, KeyError> {
        let pem = tidied(file)?;
        VerifyingKey::from_public_key_pem(&pem).map(Self).map_err(|_| match pem.contains("PRIVATE KEY") {
            true => KeyError("it is a private key: give the public one, and keep this one secret"),
            false => KeyError("it is not an Ed25519 public key in PEM, which starts `-----BEGIN PUBLIC KEY-----`"),
        })
    }

    pub fn to_pem(&self) -> String {
        self.0.to_public_key_pem(LineEnding::LF).expect("32 bytes always encode")
    }

    pub(crate) fn has_signed(&self, message: &str, signature: &str) -> bool {
        let signature = hex::decode_vec(signature).ok().and_then(|bytes| Signature::from_slice(&bytes).ok());
        signature.is_some_and(|signature| self.0.verify_strict(message.as_bytes(), &signature).is_ok())
    }
}

/// A key is often pasted, so indentation and blank lines are dropped.
fn tidied(file: &[u8]) -> Result<String, KeyError> {
    let text = str::from_utf8(file).ok().filter(|text| !text.starts_with('\u{FEFF}')).ok_or(KeyError(
        "it is not plain text: save it as UTF-8 with no byte order mark, or convert a DER key with `openssl pkey`",
    ))?;
    Ok(text.lines().map(str::trim).filter(|line| !line.is_empty()).flat_map(|line| [line, "\n"]).collect())
}

impl fmt::Display for PublicKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&hex::encode_string(self.0.as_bytes()))
    }
}

impl fmt::Debug for SigningKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "SigningKey({})", self.public())
    }
}

impl fmt::Display for KeyError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0)
    }
}

impl std::error::Error for KeyError {}
