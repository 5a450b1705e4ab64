import Foundation

/// A child process. Its streams are files, so it never blocks on a test that is busy elsewhere.
final class Subprocess {
  private let streams: Folder
  private let id: pid_t
  private var status: Int32?

  /// The child gets `PATH` and `environment`, and none of the caller's other variables.
  init(_ command: [String], in directory: String = "/", environment: [String: String] = [:], input: String = "") throws
  {
    streams = try Folder()
    for (name, text) in ["in": input, "out": "", "err": ""] { try streams.write(text, to: name) }
    var actions = posix_spawn_file_actions_t()
    posix_spawn_file_actions_init(&actions)
    defer { posix_spawn_file_actions_destroy(&actions) }
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, streams["in"], O_RDONLY, 0)
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, streams["out"], O_WRONLY | O_APPEND, 0)
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, streams["err"], O_WRONLY | O_APPEND, 0)

    // The test runner's threads block signals, and it may itself run under `nohup`.
    var (attributes, none, all) = (posix_spawnattr_t(), sigset_t(), sigset_t())
    posix_spawnattr_init(&attributes)
    defer { posix_spawnattr_destroy(&attributes) }
    sigemptyset(&none)
    sigfillset(&all)
    posix_spawnattr_setsigmask(&attributes, &none)
    posix_spawnattr_setsigdefault(&attributes, &all)
    posix_spawnattr_setflags(&attributes, Int16(POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF))

    let path = "PATH=\(try testSetting("PATH")):/usr/sbin:/sbin"
    let arguments = (["env", "-C", directory] + command).map { $0.withCString(strdup) }
    // `make coverage` counts what the binary runs too.
    let profile = (try? testSetting("MIGRATOR_TEST_PROFILES")).map { ["LLVM_PROFILE_FILE=\($0)/%4m.profraw"] } ?? []
    let variables = ([path] + profile + environment.map { "\($0)=\($1)" }).map { $0.withCString(strdup) }
    defer { for string in arguments + variables { free(string) } }
    var id = pid_t()
    let failure = posix_spawn(&id, "/usr/bin/env", &actions, &attributes, arguments + [nil], variables + [nil])
    guard failure == 0 else { throw HarnessError("cannot start \(command): error \(failure)") }
    self.id = id
  }

  deinit {
    guard isRunning else { return }
    kill(id, SIGKILL)
    waitpid(id, nil, 0)
  }

  /// Runs a tool that has to succeed, and returns what it printed.
  @discardableResult
  static func check(_ command: [String], environment: [String: String] = [:]) throws -> String {
    let output = try Subprocess(command, environment: environment).wait()
    guard output.status == 0 else { throw HarnessError("\(command) failed with \(output)") }
    return output.standardOutput
  }

  var isRunning: Bool {
    var raw: Int32 = 0
    if status == nil, waitpid(id, &raw, WNOHANG) == id { status = raw & 0x7f == 0 ? raw >> 8 : 128 + raw & 0x7f }
    return status == nil
  }

  /// The most memory that it has had so far, in bytes. Nil once it has ended.
  var peakMemory: Int? {
    guard isRunning, let status = try? String(contentsOfFile: "/proc/\(id)/status", encoding: .utf8) else { return nil }
    return status.firstMatch(of: /VmHWM:\s*(\d+) kB/).flatMap { Int($0.1) }.map { $0 << 10 }
  }

  func send(_ signal: Int32) { if isRunning { kill(id, signal) } }

  /// For a process that was started through `setsid`, with all that it has started.
  func sendToGroup(_ signal: Int32) { if isRunning { kill(-id, signal) } }

  func outputSoFar() throws -> Output {
    Output(status: status ?? -1, standardOutput: try streams.text("out"), standardError: try streams.text("err"))
  }

  func wait() throws -> Output {
    try waitUntil("the process ends; \(String(describing: try? outputSoFar()))") { !isRunning }
    return try outputSoFar()
  }
}
