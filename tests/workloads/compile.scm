;; Runs Guile's compiler, XML parser and pretty-printer.
(use-modules (system base compile) (srfi srfi-1) (ice-9 pretty-print) (sxml simple))

(define (summing-procedure factor)
  (compile `(lambda (n)
              (let loop ((k 0) (terms '()))
                (if (< k n)
                    (loop (+ k 1) (cons (* k ,factor) terms))
                    (apply + terms))))))

(define document
  (string-append "<a>" (string-concatenate (make-list 500 "<b c='1'>x</b>")) "</a>"))

(display (fold + 0 (map (lambda (factor) ((summing-procedure factor) 100)) (iota 40))))
(display (string-length (with-output-to-string (lambda () (pretty-print (xml->sxml document))))))
(newline)
