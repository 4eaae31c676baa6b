# Extensions at work in threads, fibers, forked children and finalizers, and left by exceptions.
%w[digest/md5 json stringio strscan timeout zlib].each { |name| require name }

def round_trip(value)
  copy = JSON.parse(Zlib.inflate(Zlib.deflate(JSON.generate(value))))
  raise "#{value} came back as #{copy}" unless copy == value

  copy
end

def words(text)
  Enumerator.new do |out|
    scanner = StringScanner.new(text)
    out << scanner.matched while scanner.scan_until(/\w+/)
  end
end

def leave_by_exception(number)
  JSON.parse("[#{number}, {")
rescue JSON::ParserError
  catch(:done) { StringIO.new("a\nb\n").each_line { |line| throw :done, line } }
end

def in_child
  Process.wait(fork { exit!(yield ? 0 : 1) })
  raise 'the child failed' unless $?.success?
end

results = Queue.new
finalizer = proc { Digest::MD5.hexdigest('finalized') }
threads = Array.new(4) do |worker|
  Thread.new do
    200.times do |i|
      ObjectSpace.define_finalizer(Object.new, finalizer)
      fiber = words(round_trip("worker #{worker} step #{i}" => [i, i * 0.5]).keys.first)
      results << [fiber.next, fiber.next, fiber.next, fiber.next, leave_by_exception(i)].join(' ')
      Thread.pass
    end
    Timeout.timeout(600) { round_trip([worker]) }
  end
end
in_child { Thread.new { round_trip(['child']) }.value }
threads.each(&:join)
puts Digest::MD5.hexdigest(Array.new(results.size) { results.pop }.sort.join)
