"""What two or more parts of Epicrisis need."""
