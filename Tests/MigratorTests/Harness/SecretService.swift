import Foundation

/// An unlocked gnome-keyring on a bus of its own, which listens in a private folder and can start no service by itself.
final class SecretService {
  let environment: [String: String]
  private let folder: Folder
  private let daemons: [Subprocess]

  init() throws {
    let folder = try Folder()
    let address = "unix:path=\(folder["bus"])"
    let environment = ["DBUS_SESSION_BUS_ADDRESS": address, "XDG_RUNTIME_DIR": folder.path, "HOME": folder.path]
    let configuration = """
      <busconfig><type>session</type><listen>\(address)</listen>
      <policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy>
      </busconfig>
      """
    try folder.write(configuration, to: "bus.conf")
    let bus = try Subprocess(["dbus-daemon", "--nofork", "--config-file", folder["bus.conf"]])
    while bus.isRunning && !folder.has("bus") { usleep(10_000) }
    let keyring = try Subprocess(
      ["gnome-keyring-daemon", "--foreground", "--unlock", "--components=secrets"], environment: environment,
      input: "login")
    let question = [
      "dbus-send", "--session", "--print-reply", "--dest=org.freedesktop.secrets",
      "/org/freedesktop/secrets/collection/login", "org.freedesktop.DBus.Properties.Get",
      "string:org.freedesktop.Secret.Collection", "string:Locked",
    ]
    while try !Subprocess(question, environment: environment).wait().standardOutput.contains("false") {
      guard bus.isRunning, keyring.isRunning else { throw HarnessError("the keyring did not start") }
    }
    (self.folder, self.environment, daemons) = (folder, environment, [keyring, bus])
  }

  /// As libsecret's own tool reads it.
  func secret(service: String, account: String) throws -> String? {
    let lookup = ["secret-tool", "lookup", "service", service, "account", account]
    let output = try Subprocess(lookup, environment: environment).wait()
    return output.status == 0 ? output.standardOutput : nil
  }
}
