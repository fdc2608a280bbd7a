"""What two or more parts of Epicrisis need."""

import os

# ONNX Runtime reports to its maker unless this is set before it loads. Serving makes no outbound connection.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
