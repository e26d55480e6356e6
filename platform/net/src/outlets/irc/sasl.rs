//! The credentials of SASL PLAIN (RFC 4616), in the form that IRCv3 gives them.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use crate::client::secrets::Secrets;

const CHUNK_BYTES: usize = 400;

#[derive(Clone)]
pub(super) struct Account {
    /// The lines that answer the server's `AUTHENTICATE +`.
    pub(super) response: Vec<String>,
}

impl Account {
    /// Adds the encoded password to `secrets`, since anyone can decode it.
    pub(super) fn new(user: &str, password: &str, secrets: &mut Secrets) -> Self {
        // The first field is empty, which asks to act as the account itself.
        let encoded = BASE64_STANDARD.encode(format!("\0{user}\0{password}"));
        let mut response = Vec::new();
        for start in (0..encoded.len()).step_by(CHUNK_BYTES) {
            let chunk = &encoded[start..encoded.len().min(start + CHUNK_BYTES)];
            secrets.add(chunk);
            response.push(format!("AUTHENTICATE {chunk}"));
        }
        // After a full chunk the server expects another.
        if encoded.len().is_multiple_of(CHUNK_BYTES) {
            response.push("AUTHENTICATE +".to_owned());
        }
        Self { response }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_response_comes_in_chunks_of_400_bytes_and_ends_with_a_shorter_one() {
        let chunk_lengths = |password_bytes: usize| -> Vec<usize> {
            let account = Account::new("ada", &"p".repeat(password_bytes), &mut Secrets::default());
            account.response.iter().map(|line| line.len() - "AUTHENTICATE ".len()).collect()
        };
        assert_eq!(chunk_lengths(292), [396]);
        assert_eq!(chunk_lengths(295), [400, 1]);
        assert_eq!(chunk_lengths(296), [400, 4]);
    }
}
