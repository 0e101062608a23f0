"""From the text that a command printed to the CHECK lines that hold it. No process, no lit."""
