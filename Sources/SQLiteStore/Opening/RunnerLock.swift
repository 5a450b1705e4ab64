import StoreAPI
import Wording

#if canImport(Glibc)
  import Glibc
#else
  import Darwin
#endif

/// The claim to be a database's only runner: a lock on a file beside it, which ends with the process.
final class RunnerLock {
  /// Enough to outlast the glance that `status` takes, and the end of a process that was just killed.
  private static let attempts = 25
  private static let microsecondsBetweenAttempts: UInt32 = 20_000

  private let path: String
  private var descriptor: Int32?

  init(for file: DatabaseFile) {
    path = file.path + ".migrator-lock"
  }

  deinit { release() }

  func claim() throws -> Bool {
    for _ in 0..<Self.attempts where descriptor == nil {
      let candidate = open(path, O_RDONLY | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0o644)
      guard candidate >= 0 else { throw failure() }
      do {
        // The last holder may have removed the file after we opened it.
        if try lock(candidate, LOCK_EX), isAtPath(candidate) {
          descriptor = candidate
          break
        }
      } catch {
        close(candidate)
        throw error
      }
      close(candidate)
      usleep(Self.microsecondsBetweenAttempts)
    }
    return descriptor != nil
  }

  func isHeld() throws -> Bool {
    let probe = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW)
    guard probe >= 0 else {
      if errno == ENOENT { return false }
      throw failure()
    }
    defer { close(probe) }
    return try !lock(probe, LOCK_SH)
  }

  func release() {
    guard let held = descriptor.take() else { return }
    unlink(path)
    close(held)
  }

  private func lock(_ descriptor: Int32, _ mode: Int32) throws -> Bool {
    if flock(descriptor, mode | LOCK_NB) == 0 { return true }
    if errno == EWOULDBLOCK { return false }
    throw failure()
  }

  private func isAtPath(_ descriptor: Int32) -> Bool {
    var opened = stat()
    var named = stat()
    return fstat(descriptor, &opened) == 0 && lstat(path, &named) == 0 && opened.st_ino == named.st_ino
  }

  private func failure() -> StoreError {
    StoreError(
      .unusable, "cannot lock \(path): \(String(cString: strerror(errno)))",
      hint: "check the folder's free space, and this user's permissions on it")
  }
}
