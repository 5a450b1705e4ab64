import Foundation
import Testing

/// One of the apps in policies/apps, in a home of its own with its fixture.
struct ExampleApp {
  let folder: Folder
  var environment: [String: String]
  private let name: String
  private let program: String

  init(_ name: String) async throws {
    self.name = name
    program = try await ExamplePackage.program(name)
    folder = try Folder()
    environment = ["HOME": folder.path, "CFFIXED_USER_HOME": folder.path, "XDG_RUNTIME_DIR": folder.path]
    environment["DBUS_SESSION_BUS_ADDRESS"] = "unix:path=\(folder["bus"])"
  }

  func fixture(_ file: String) throws -> String { try Repository.text("policies/apps/\(name)/\(file)") }

  func createStore() throws { try store().execute(fixture("fixture.sql")) }

  func store() throws -> any Connection { try SQLiteConnection(path: folder["\(name).sqlite"]) }

  /// The files in which a sensitive value of the fixture can be read.
  func filesWithPlaintext() throws -> [String] {
    try folder.files().filter { try folder.data($0).range(of: Data(Fixture.secret.utf8)) != nil }
  }

  /// The lines that it prints.
  @discardableResult
  func launch(
    _ arguments: String..., withKeyring: Bool = false, exits status: Int32 = 0,
    sourceLocation: SourceLocation = #_sourceLocation
  ) throws -> [String] {
    let command = try (withKeyring ? keyringSession() : []) + [program] + arguments
    let output = try Subprocess(command, in: folder.path, environment: environment).wait()
    try #require(output.status == status, "\(output)", sourceLocation: sourceLocation)
    return output.standardOutput.split(separator: "\n").map(String.init)
  }

  /// Runs a command beside a keyring whose files are in the app's home, on a bus that can start no service by itself.
  private func keyringSession() throws -> [String] {
    let bus = """
      <busconfig><type>session</type><listen>unix:path=\(folder["bus"])</listen>
      <policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy>
      </busconfig>
      """
    try folder.write(bus, to: "bus.conf")
    let session = """
      set -e
      printf login | gnome-keyring-daemon --foreground --unlock --components=secrets >&2 &
      daemon=$!
      trap 'kill $daemon; wait $daemon || true' EXIT
      until dbus-send --session --print-reply --dest=org.freedesktop.secrets /org/freedesktop/secrets/collection/login \
        org.freedesktop.DBus.Properties.Get string:org.freedesktop.Secret.Collection string:Locked 2>&1 | grep -q false
      do kill -0 $daemon; sleep 0.05; done
      "$@"
      """
    return ["dbus-run-session", "--config-file", "bus.conf", "--", "sh", "-c", session, "sh"]
  }
}
