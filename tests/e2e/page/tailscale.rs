//! `setup` and `doctor` with a script that answers as the `tailscale` command does.

use crate::support::World;

const NAME: &str = "laptop.example.ts.net";

fn with_tailscale() -> World {
    let mut world = World::new();
    let script = format!(
        r#"case "$*" in
        'status --json') cat ~/status ;;
        'serve status --json') cat ~/served ;;
        'serve --bg '*) echo '{{"Web": {{"{NAME}:443": {{"Handlers": {{"/": {{"Proxy": "http://127.0.0.1:'$3'"}}}}}}}}}}' > ~/served ;;
        *) exit 1 ;;
        esac"#
    );
    world.wrap("tailscale", &script);
    world.write("served", "{}");
    world
}

fn printed(world: &World, arguments: &[&str]) -> String {
    let output = world.run(arguments);
    String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
}

#[test]
fn setup_and_doctor_lead_step_by_step_to_an_address_with_https() {
    let mut world = with_tailscale();
    world.start();
    let setup = || printed(&world, &["setup", "page", "--tailscale"]);
    let running = format!(r#""BackendState": "Running", "Self": {{"DNSName": "{NAME}."}}"#);
    for (status, step) in
        [(r#""BackendState": "NeedsLogin""#, "tailscale up"), (&running, "HTTPS certificates")]
    {
        world.write("status", format!("{{{status}}}"));
        assert!(setup().contains(step) && printed(&world, &["doctor"]).contains(step));
    }
    world.write("status", format!(r#"{{{running}, "CertDomains": ["{NAME}"]}}"#));

    let other =
        format!(r#"{{"Web": {{"{NAME}:443": {{"Handlers": {{"/": {{"Path": "/srv/blog"}}}}}}}}}}"#);
    world.write("served", &other);
    assert!(setup().contains("already serves"));
    assert_eq!(world.read("served"), other);

    world.write("served", "{}");
    printed(&world, &["setup", "page"]);
    assert_eq!(world.read("served"), "{}");
    let local = world.wait_for_log("Local page: ");
    let [_, _, host, secret, _] = local.split('/').collect::<Vec<_>>()[..] else {
        panic!("{local}")
    };
    let address = format!("https://{NAME}/{secret}/");
    let said = setup();
    assert!(said.contains(&address) && said.contains("▀▄"), "{said}");
    assert!(world.read("served").contains(host));
    let config = world.read(".config/panetap/config.toml");
    assert!(config.contains(NAME) && config.contains(host), "{config}");
    crate::support::wait_until("doctor", || {
        printed(&world, &["doctor"]).contains(&format!("phone: {address}"))
    });
}
