extends: workflow.yaml
name: motor_broker
constants:
  admin_fee: {value: 40, source: Broker agreement (invented)}
  min_premium: {value: 220, source: Broker agreement (invented)}
