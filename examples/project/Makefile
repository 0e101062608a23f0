SOURCES := $(wildcard src/*.ll)

# One run for all the files that changed, since each run costs a start of Python.
out/.done: $(SOURCES)
	optpy -passes=dse,globaldce $? -output-dir out
	touch $@

.PHONY: check
check:
	optpy-test tests
