//! The tutorial's service, called over loopback.

use super::*;

#[path = "../http.rs"]
mod http;

#[tokio::test]
async fn it_answers_as_the_tutorial_shows() {
    let (address, facts) = (http::serve(router()).await, include_str!("discount/facts.json"));
    let (status, amount) = http::post(address, "/discount", facts).await;
    assert_eq!((status, amount.as_str()), (200, "29.99"));
    assert!(include_str!("../../docs/tutorial.md").contains(&format!("@discount/facts.json\n{amount}\n")));

    let with_coupon = facts.replace(r#""tier""#, r#""coupon": "WELCOME", "tier""#);
    assert_eq!(http::post(address, "/discount", &with_coupon).await, (200, "0".to_owned()));
    let (status, refusal) = http::post(address, "/discount", &facts.replace("2027", "2025")).await;
    assert!(status == 422 && refusal.contains("as_of"), "{refusal}");
}
