import Foundation
import Testing

/// Secrets that are typed, through a pseudo-terminal.
struct PromptTests {
  /// Types one answer at each prompt, and leaves what the terminal showed, and whether it echoes again, in a file.
  private static let typist = """
    import fcntl, json, os, select, subprocess, sys, termios
    master, slave = os.openpty()
    child = subprocess.Popen(
        sys.argv[2:], stdin=slave, start_new_session=True, preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0))
    shown, answers, typed = b"", json.loads(sys.argv[1]), 0
    while child.poll() is None or select.select([master], [], [], 0)[0]:
        if select.select([master], [], [], 0.02)[0]:
            shown += os.read(master, 4096)
        if shown.count(b": ") > typed:
            os.write(master, answers[typed].encode() if typed < len(answers) else b"\\x04")
            typed += 1
    with open("terminal.json", "w") as file:
        json.dump({"shown": shown.decode(), "echoes": bool(termios.tcgetattr(master)[3] & termios.ECHO)}, file)
    sys.exit(child.returncode if child.returncode >= 0 else 128 - child.returncode)
    """

  private let app: Workspace
  private let first = Fixture.passphrase + "\n"
  private let second = Fixture.otherPassphrase + "\n"

  init() throws {
    app = try Workspace(.sqlite)
    app.environment["MIGRATOR_KEY"] = nil
  }

  /// Expects the terminal to show the questions and nothing else, and to be left as it was.
  @discardableResult
  private func converse(
    _ line: String, exits status: Int32 = 0, saying reason: String? = nil, _ dialogue: KeyValuePairs<String, String>,
    sourceLocation: SourceLocation = #_sourceLocation
  ) throws -> Output {
    let answers = String(decoding: try JSONEncoder().encode(dialogue.map(\.value)), as: UTF8.self)
    let typist = [try testSetting("MIGRATOR_TEST_PYTHON"), "-X", "utf8", "-c", Self.typist, answers]
    let output = try app.migrator(line, exits: status, saying: reason, through: typist, sourceLocation: sourceLocation)
    let terminal = try JSON(parsing: app.folder.text("terminal.json"))
    #expect(terminal["shown"].text == dialogue.map { "\($0.key): \r\n" }.joined(), sourceLocation: sourceLocation)
    #expect(terminal["echoes"] == true, sourceLocation: sourceLocation)
    return output
  }

  @Test func eachSecretIsAskedForOnceAndOnlyWhenNeeded() throws {
    try converse("run", exits: 2, saying: "no key was given", [:])
    try converse(
      "keys init", exits: 2, saying: "the two passphrases differ",
      ["New passphrase": first, "New passphrase, again": second])
    let code = try converse("keys init", ["New passphrase": first, "New passphrase, again": first]).json[
      "recovery_code"]
    try converse("plan", [:])
    try converse("run", ["Passphrase": first])
    try converse("keys passwd", exits: 2, saying: "wrong passphrase", ["Passphrase": second])
    try converse("keys passwd", ["Passphrase": first, "New passphrase": second, "New passphrase, again": second])
    try converse(
      "keys recover", ["Recovery code": code.text + "\n", "New passphrase": first, "New passphrase, again": first])
    try app.migrator("verify", environment: ["MIGRATOR_PASSPHRASE": Fixture.passphrase])
  }

  @Test func interruptingAPromptRestoresTheEcho() throws {
    try app.wrapKey()
    app.environment["MIGRATOR_PASSPHRASE"] = nil
    try converse("run", exits: 4, saying: "SIGINT was received", ["Passphrase": "hush\u{3}"])
    try converse("keys export", exits: 128 + SIGINT, ["Passphrase": "hush\u{3}"])
    try converse("run", exits: 2, saying: "the passphrase is empty", ["Passphrase": "\u{4}"])
  }
}
